#include <array>
#include <bit>
#include <optional>

#include "io/arrays/formats.hpp"

namespace lnrsi::io {
namespace {

std::optional<ElementType> idx_type(char code) {
  constexpr bool kSwapped = std::endian::native == std::endian::little;
  switch (code) {
    case 0x08:
      return ElementType{'u', 1};
    case 0x09:
      return ElementType{'i', 1};
    case 0x0b:
      return ElementType{'i', 2, kSwapped};
    case 0x0c:
      return ElementType{'i', 4, kSwapped};
    case 0x0d:
      return ElementType{'f', 4, kSwapped};
    case 0x0e:
      return ElementType{'f', 8, kSwapped};
    default:
      return {};
  }
}

}  // namespace

bool starts_like_idx(std::string_view start) {
  return start.size() >= 4 && start[0] == 0 && start[1] == 0 && idx_type(start[2]) &&
         start[3] >= 1 && static_cast<std::size_t>(start[3]) <= kMostAxes;
}

Array read_idx(Source& source) {
  std::array<char, 4> word = {};
  source.read(word.data(), word.size());
  if (!starts_like_idx({word.data(), word.size()})) throw InputError("the IDX header is damaged");
  const ElementType type = *idx_type(word[2]);
  Shape shape(word[3]);
  for (Index& size : shape) {
    source.read(word.data(), word.size());
    for (const char digit : word) size = size * 256 + static_cast<unsigned char>(digit);
  }
  Array array = read_elements(source, shape, type);
  source.expect_end();
  return array;
}

}  // namespace lnrsi::io

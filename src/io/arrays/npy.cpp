#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

constexpr std::size_t kLongestNpyHeader = 1U << 20U;
constexpr int kLongestNpyText = 1U << 20U;
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';

[[noreturn]] void refuse_npy_header(std::string_view part) {
  throw InputError(text("the .npy header is damaged: its ", part, " cannot be read"));
}

std::string_view after_any(std::string_view rest, std::string_view skipped) {
  return rest.substr(std::min(rest.find_first_not_of(skipped), rest.size()));
}

/// The text from a key's value onwards, in the header's Python dictionary.
std::string_view npy_field(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) refuse_npy_header(key);
  const std::string_view rest = after_any(header.substr(at + key.size()), "'\" ");
  if (!rest.starts_with(':')) refuse_npy_header(key);
  return after_any(rest.substr(1), " ");
}

Shape parse_npy_shape(std::string_view rest) {
  if (!rest.starts_with('(')) refuse_npy_header("shape");
  Shape shape;
  for (rest = after_any(rest.substr(1), " "); !rest.starts_with(')');) {
    Index size = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
    if (error != std::errc() || size < 0 || shape.size() == kMostAxes) refuse_npy_header("shape");
    shape.push_back(size);
    rest = after_any(rest.substr(end - rest.data()), "L, ");  // Python 2 wrote 3L.
  }
  return shape;
}

ElementType parse_npy_type(std::string_view rest) {
  if (rest.starts_with('[')) return {.kind = 'V'};
  if (rest.size() < 4 || std::string_view("<>|=").find(rest[1]) == std::string_view::npos) {
    refuse_npy_header("descr");
  }
  ElementType type{.kind = rest[2] == 'b' ? 'u' : rest[2], .bytes = 0};
  type.swapped = (rest[1] == '<' || rest[1] == '>') && rest[1] != kNativeOrder;
  std::from_chars(rest.data() + 3, rest.data() + rest.size(), type.bytes);
  if (type.bytes < 0 || type.bytes > kLongestNpyText) refuse_npy_header("descr");
  if (type.kind == 'U') type.bytes *= 4;
  return type;
}

Array read_npy_words(Source& source, const NpyHeader& header) {
  const double count = element_count(header.shape);
  source.require(count * std::max(header.type.bytes, 1));
  require_memory(count * (header.type.bytes + sizeof(std::string)), "an array of text");
  Array array{.kind = Array::Kind::words, .shape = header.shape};
  std::string stored(header.type.bytes, '\0');
  while (static_cast<double>(array.words.size()) < count) {
    source.read(stored.data(), stored.size());
    const bool little = (kNativeOrder == '<') != header.type.swapped;
    const std::string word =
        header.type.kind == 'U' ? to_utf8(stored, little ? "UTF-32LE" : "UTF-32BE") : stored;
    array.words.push_back(word.substr(0, word.find('\0')));
  }
  return array;
}

}  // namespace

NpyHeader read_npy_header(Source& source) {
  std::array<char, 8> start = {};
  source.read(start.data(), start.size());
  if (std::string_view(start.data(), kNpyMagic.size()) != kNpyMagic) refuse_npy_header("start");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) {
    throw InputError(text("the .npy format is version ", version, ", but only 1 to 3 are known"));
  }
  std::array<unsigned char, 4> digits = {};
  source.read(reinterpret_cast<char*>(digits.data()), version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (int i = 3; i >= 0; --i) length = length * 256 + digits[i];
  if (length > kLongestNpyHeader) refuse_npy_header("length");
  std::string header(length, '\0');
  source.read(header.data(), length);
  const std::string_view order = npy_field(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) refuse_npy_header("order");
  const std::string_view type = npy_field(header, "descr");
  return {parse_npy_shape(npy_field(header, "shape")), order.starts_with("True"),
          parse_npy_type(type), type.substr(1).starts_with("|b")};
}

std::string NpyHeader::obstacle() const {
  if (is_text() || type.is_supported()) return "";
  return text("holds ",
              type.kind == 'c'   ? "complex numbers"
              : type.kind == 'O' ? "pickled Python objects"
              : type.kind == 'V' ? "records"
                                 : "an unknown type",
              "; save a plain array of real numbers");
}

Array read_npy(Source& source) {
  const NpyHeader header = read_npy_header(source);
  if (!header.obstacle().empty()) throw InputError("the array " + header.obstacle());
  Array array = header.is_text() ? read_npy_words(source, header)
                                 : read_elements(source, header.shape, header.type);
  array.column_major = header.column_major;
  source.expect_end();
  return array;
}

std::string npy_header(const Shape& shape, ElementType type) {
  constexpr std::size_t kAlignment = 64;
  std::string fields = text("{'descr': '", kNativeOrder, type.kind, type.bytes,
                            "', 'fortran_order': False, 'shape': (");
  for (const Index size : shape) fields += std::to_string(size) + ", ";
  fields += "), }";
  std::string header(kNpyMagic);
  const std::size_t before = header.size() + 4;
  fields.append(kAlignment - 1 - (before + fields.size()) % kAlignment, ' ') += '\n';
  header += {1, 0, static_cast<char>(fields.size() % 256), static_cast<char>(fields.size() / 256)};
  return header + fields;
}

}  // namespace lnrsi::io

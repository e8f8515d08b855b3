#include <array>
#include <istream>

#include "io/arrays/formats.hpp"
#include "runtime/job.hpp"

namespace lnrsi::io {

bool is_whole_mat5(std::istream& file) {
  constexpr std::streamoff kHeaderBytes = 128;
  const std::streamoff length = file.seekg(0, std::ios::end).tellg();
  const bool little_endian = file.seekg(kHeaderBytes - 2).get() == 'I';
  std::streamoff end = kHeaderBytes;
  for (std::array<unsigned char, 8> tag = {}; end < length; check_interrupt()) {
    if (!file.seekg(end).read(reinterpret_cast<char*>(tag.data()), tag.size())) return false;
    std::streamoff bytes = 0;
    for (int i = 0; i < 4; ++i) bytes = bytes << 8 | tag[little_endian ? 7 - i : 4 + i];
    end += std::ssize(tag) + bytes;
  }
  return end == length;
}

}  // namespace lnrsi::io

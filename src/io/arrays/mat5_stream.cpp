#include "io/arrays/mat5_stream.hpp"

#include <algorithm>
#include <array>

#include "base/job.hpp"
#include "io/arrays/mat.hpp"

namespace lnrsi::io {
namespace {

constexpr std::int64_t kMatTagBytes = 8;
constexpr std::size_t kMatBlockBytes = 1U << 15U;
constexpr int kMatCompressed = 15;
/// By the number of each type. The last three are UTF-8, UTF-16 and UTF-32.
constexpr std::array<ElementType, 19> kMatTypes{{{'?'},
                                                 {'i', 1},
                                                 {'u', 1},
                                                 {'i', 2},
                                                 {'u', 2},
                                                 {'i', 4},
                                                 {'u', 4},
                                                 {'f', 4},
                                                 {'?'},
                                                 {'f', 8},
                                                 {'?'},
                                                 {'?'},
                                                 {'i', 8},
                                                 {'u', 8},
                                                 {'?'},
                                                 {'?'},
                                                 {'u', 1},
                                                 {'u', 2},
                                                 {'u', 4}}};

}  // namespace

MatStream::MatStream(const std::filesystem::path& path, bool swapped, std::int64_t place)
    : file_(path, std::ios::binary), swapped_(swapped), unread_(kMatTagBytes) {
  const std::int64_t length = file_.seekg(0, std::ios::end).tellg();
  file_.seekg(place);
  const bool compressed = word() == kMatCompressed;
  end_in_file_ = place + kMatTagBytes + word();
  if (end_in_file_ > length) refuse_mat("it ends within a variable");
  unread_ = end_in_file_ - file_.seekg(compressed ? place + kMatTagBytes : place).tellg();
  position_ = 0;
  most_bytes_ = static_cast<double>(unread_) * (compressed ? kMostExpansion : 1);
  if (!compressed) return;
  packed_.resize(kMatBlockBytes);
  if (inflateInit(&zlib_) != Z_OK) throw std::bad_alloc();
  compressed_ = true;
}

MatStream::~MatStream() {
  if (compressed_) inflateEnd(&zlib_);
}

std::size_t MatStream::read_stored(char* out, std::size_t size) {
  const std::int64_t count = std::min(static_cast<std::int64_t>(size), unread_);
  if (!file_.read(out, count)) refuse_mat("it ends within a variable");
  unread_ -= count;
  return count;
}

std::size_t MatStream::read_some(char* out, std::size_t size) {
  if (compressed_) {
    zlib_.next_out = reinterpret_cast<Bytef*>(out);
    zlib_.avail_out = static_cast<uInt>(size);
    for (int status = Z_OK; zlib_.avail_out > 0 && status != Z_STREAM_END;) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        zlib_.avail_in = static_cast<uInt>(read_stored(packed_.data(), packed_.size()));
      }
      status = inflate(&zlib_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) refuse_mat(zlib_.msg ? zlib_.msg : "zlib");
    }
  }
  const std::size_t count = compressed_ ? size - zlib_.avail_out : read_stored(out, size);
  position_ += static_cast<std::int64_t>(count);
  return count;
}

std::uint32_t MatStream::word() {
  std::uint32_t value = 0;
  if (read_some(reinterpret_cast<char*>(&value), sizeof(value)) < sizeof(value)) {
    refuse_mat("it ends within a tag");
  }
  return swapped_ ? __builtin_bswap32(value) : value;
}

MatStream::Tag MatStream::tag() {
  // Four bytes or fewer lie within their tag, whose upper half-word is then their number.
  constexpr std::uint32_t kHalfWord = 0x10000;
  const std::int64_t start = position_;
  const std::uint32_t first = word();
  if (first / kHalfWord > sizeof(first)) refuse_mat("a tag is of no known type");
  if (first >= kHalfWord) return {int(first % kHalfWord), first / kHalfWord, start + kMatTagBytes};
  const std::int64_t bytes = word();
  return {int(first), bytes, position_ + pieces_for(bytes, kMatTagBytes) * kMatTagBytes};
}

ElementType MatStream::element_type(const Tag& tag) const {
  if (tag.type >= std::ssize(kMatTypes) || !kMatTypes[tag.type].is_supported()) {
    refuse_mat("an array's values are of no known type");
  }
  return {kMatTypes[tag.type].kind, kMatTypes[tag.type].bytes, swapped_};
}

std::string MatStream::bytes(const Tag& tag) {
  Source source([this](char* out, std::size_t size) { return read_some(out, size); }, most_bytes_);
  source.require(static_cast<double>(tag.bytes));
  require_memory(static_cast<double>(tag.bytes), "its text");
  std::string data(tag.bytes, '\0');
  source.read(data.data(), data.size());
  skip_to(tag.end);
  return data;
}

Array MatStream::numbers(const Tag& tag, bool allows_float) {
  Source source([this](char* out, std::size_t size) { return read_some(out, size); }, most_bytes_);
  const ElementType type = element_type(tag);
  Array array = read_elements(source, {tag.bytes / type.bytes}, type, allows_float);
  skip_to(tag.end);
  return array;
}

/// Some writers leave out a variable's last padding, so the end is no fault here.
void MatStream::skip_to(std::int64_t position) {
  if (position < position_) refuse_mat("an array holds more than it declares");
  std::array<char, kMatBlockBytes> block;
  if (!compressed_ && position - position_ > std::ssize(block)) {
    const std::int64_t count = std::min(position - position_, unread_);
    file_.seekg(count, std::ios::cur);
    unread_ -= count;
    position_ += count;
  }
  while (position_ < position &&
         read_some(block.data(), std::min(position - position_, std::ssize(block))) > 0) {
    check_interrupt();
  }
}

void MatStream::verify() {
  if (compressed_) skip_to(std::numeric_limits<std::int64_t>::max());
}

}  // namespace lnrsi::io

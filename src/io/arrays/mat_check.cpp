#include "io/arrays/mat_check.hpp"

#include <algorithm>
#include <array>
#include <istream>
#include <utility>

#include <matio.h>
#include <zlib.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/container.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

constexpr std::int64_t kMatHeaderBytes = 128;
constexpr std::int64_t kMatTagBytes = 8;
/// An element of four bytes or fewer lies within its tag, whose upper half-word is then its size.
constexpr std::int64_t kMatHalfWord = 0x10000;
constexpr std::size_t kMatBlockBytes = 1U << 15U;

/// The parts of an array, in the order in which they are stored.
enum MatPart { kMatFlags, kMatSizes, kMatName, kMatValues };

/// The bytes of one variable, inflated if need be.
class MatStream {
 public:
  MatStream(std::istream& file, std::int64_t place) : file_(file) {
    little_endian_ = file.seekg(kMatHeaderBytes - 2).get() == 'I';
    std::array<char, kMatTagBytes> tag = {};
    if (!file.seekg(place).read(tag.data(), tag.size())) refuse_mat("it ends within a tag");
    compressed_ = word(tag.data()) == MAT_T_COMPRESSED;
    end = place + kMatTagBytes + word(tag.data() + 4);
    unread_ = end - file.seekg(compressed_ ? place + kMatTagBytes : place).tellg();
    if (inflateInit(&zlib_) != Z_OK) throw std::bad_alloc();
  }
  ~MatStream() { inflateEnd(&zlib_); }
  MatStream(const MatStream&) = delete;
  MatStream& operator=(const MatStream&) = delete;

  [[nodiscard]] std::int64_t word(const char* bytes) const {
    std::int64_t value = 0;
    for (int i = 0; i < 4; ++i) {
      value = value * 256 + static_cast<unsigned char>(bytes[little_endian_ ? 3 - i : i]);
    }
    return value;
  }

  /// Gives fewer bytes than were asked for only at the end.
  std::int64_t read(char* out, std::int64_t size) {
    check_interrupt();
    if (!compressed_) return read_stored(out, size);
    zlib_.next_out = reinterpret_cast<Bytef*>(out);
    zlib_.avail_out = static_cast<uInt>(size);
    for (int status = Z_OK; zlib_.avail_out > 0 && status != Z_STREAM_END;) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        zlib_.avail_in = static_cast<uInt>(read_stored(packed_.data(), std::ssize(packed_)));
      }
      status = inflate(&zlib_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) refuse_mat(zlib_.msg ? zlib_.msg : "");
    }
    return size - zlib_.avail_out;
  }

  std::int64_t end = 0;  ///< Its place in the file.

 private:
  std::int64_t read_stored(char* out, std::int64_t size) {
    size = std::min(size, unread_);
    if (!file_.read(out, size)) refuse_mat("it ends within a variable");
    unread_ -= size;
    return size;
  }

  std::istream& file_;
  bool little_endian_ = true;
  bool compressed_ = false;
  std::int64_t unread_ = 0;
  z_stream zlib_ = {};
  std::string packed_ = std::string(kMatBlockBytes, '\0');
};

/// Passes over an element's data and its padding, and returns the first block of it.
std::string skim_mat_element(MatStream& stream, std::int64_t bytes) {
  const std::int64_t padded = (bytes + kMatTagBytes - 1) / kMatTagBytes * kMatTagBytes;
  std::string first(std::min<std::size_t>(padded, kMatBlockBytes), '\0');
  std::int64_t done = stream.read(first.data(), std::ssize(first));
  std::string block(done < padded ? kMatBlockBytes : 0, '\0');
  for (std::int64_t count = 1; done < padded && count > 0; done += count) {
    count = stream.read(block.data(), std::min(padded - done, std::ssize(block)));
  }
  if (done < bytes) refuse_mat("an array holds less than it declares");
  first.resize(std::min<std::size_t>(bytes, first.size()));
  return first;
}

/// Walks a variable's elements, if it is of the wanted sort: a container, or else an array.
void check_mat_elements(MatStream& stream, bool wants_container) {
  std::vector<std::int64_t> ends;  // Of the arrays that are open.
  std::int64_t place = 0;
  int part = kMatFlags;
  bool is_dense = false;
  double count = 0;
  for (std::array<char, kMatTagBytes> tag; stream.read(tag.data(), kMatTagBytes) == kMatTagBytes;) {
    while (!ends.empty() && ends.back() <= place) ends.pop_back();
    place += kMatTagBytes;
    const std::int64_t type = stream.word(tag.data()) % kMatHalfWord;
    const std::int64_t within_tag = stream.word(tag.data()) / kMatHalfWord;
    const std::int64_t bytes = within_tag > 0 ? within_tag : stream.word(tag.data() + 4);
    if (type == MAT_T_MATRIX) {
      check_nesting(std::ssize(ends));
      ends.push_back(place + bytes);
      part = kMatFlags;
      continue;
    }
    const std::string data = within_tag > 0 ? "" : skim_mat_element(stream, bytes);
    if (within_tag == 0) place += (bytes + kMatTagBytes - 1) / kMatTagBytes * kMatTagBytes;
    if (part == kMatFlags && data.size() >= 4) {
      const std::int64_t sort = stream.word(data.data()) % 256;
      is_dense = sort >= MAT_C_DOUBLE && sort <= MAT_C_UINT64;
      const bool is_array = is_dense || sort == MAT_C_SPARSE || sort == MAT_C_CHAR;
      if (ends.size() == 1 && is_array == wants_container) return;
    } else if (part == kMatSizes) {
      Shape shape;
      for (std::size_t i = 0; i + 4 <= data.size(); i += 4) shape.push_back(stream.word(&data[i]));
      count = within_tag > 0 ? double(stream.word(tag.data() + 4)) : element_count(shape);
    } else if (part == kMatValues && is_dense &&
               (type > MAT_T_UINT64 ||
                count * double(Mat_SizeOf(matio_types(type))) != double(bytes))) {
      refuse_mat("an array's size does not match its values");
    }
    part = std::min(part + 1, kMatValues + 1);
  }
}

}  // namespace

void refuse_mat(std::string_view cause) {
  throw InputError("the MAT file is cut short or damaged" +
                   (cause.empty() ? "" : " (" + printable(cause) + ")"));
}

std::vector<std::int64_t> check_mat5_outline(std::istream& file) {
  const std::int64_t length = file.seekg(0, std::ios::end).tellg();
  std::vector<std::int64_t> places;
  for (std::int64_t place = kMatHeaderBytes; place != length;) {
    MatStream stream(file, place);
    if (stream.end > length) refuse_mat("it ends within a variable");
    check_mat_elements(stream, /*wants_container=*/true);
    places.push_back(std::exchange(place, stream.end));
    check_variable_count(places.size());
  }
  return places;
}

void check_mat5_array(std::istream& file, std::int64_t place) {
  MatStream stream(file, place);
  check_mat_elements(stream, /*wants_container=*/false);
}

}  // namespace lnrsi::io

#include <memory>

#include <zlib.h>

#include "base/frames.hpp"
#include "media/media.hpp"

namespace lnrsi::media {
namespace {

std::string png_number(std::size_t value) {
  return {char(value >> 24U), char(value >> 16U), char(value >> 8U), char(value)};
}

std::string png_chunk(const char* type, std::string contents) {
  const std::size_t length = contents.size();
  contents.insert(0, type);
  const uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size());
  return png_number(length) + contents + png_number(sum);
}

/// Each row as the differences between neighbours, in which only runs are sought, for speed.
std::string deflated_rows(const Frame& frame) {
  constexpr Bytef kDifferences = 1;
  constexpr int kMemoryLevel = 8;
  const int step = frame.channels * (frame.deep_pixels.empty() ? 1 : 2);
  const Index length = frame.shape.width * step;
  z_stream zlib = {};
  if (deflateInit2(&zlib, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, kMemoryLevel, Z_RLE) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&zlib, deflateEnd);
  std::string packed(deflateBound(&zlib, (length + 1) * frame.shape.height), '\0');
  zlib.next_out = reinterpret_cast<Bytef*>(packed.data());
  zlib.avail_out = static_cast<uInt>(packed.size());
  std::vector<Bytef> row(length + 1, kDifferences);
  std::vector<std::uint8_t> deep(frame.deep_pixels.empty() ? 0 : length);
  for (Index y = 0; y < frame.shape.height; ++y) {
    for (Index i = 0; i < std::ssize(deep); i += 2) {
      const std::uint16_t value = frame.deep_pixels[(y * length + i) / 2];
      deep[i] = value / 256;
      deep[i + 1] = value % 256;
    }
    const std::uint8_t* const in = deep.empty() ? &frame.pixels[y * length] : deep.data();
    Bytef* const out = row.data() + 1;
    std::copy_n(in, step, out);
#pragma omp simd
    for (Index i = step; i < length; ++i) out[i] = in[i] - in[i - step];
    zlib.next_in = row.data();
    zlib.avail_in = static_cast<uInt>(row.size());
    deflate(&zlib, y + 1 < frame.shape.height ? Z_NO_FLUSH : Z_FINISH);
  }
  packed.resize(zlib.total_out);
  return packed;
}

}  // namespace

std::string encode_png(const Frame& frame) {
  constexpr std::size_t kMostValues = 1U << 29U;
  check_frame(frame, Depth::either);
  if (std::max(frame.pixels.size(), frame.deep_pixels.size()) > kMostValues) {
    throw InputError("the picture has more than the limit of 2^29 values for a PNG file");
  }
  const char bits = frame.deep_pixels.empty() ? 8 : 16;
  const char colour_type = frame.channels == 1 ? 0 : 2;
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", png_number(frame.shape.width) + png_number(frame.shape.height) +
                               std::string{bits, colour_type, 0, 0, 0}) +
         png_chunk("IDAT", deflated_rows(frame)) + png_chunk("IEND", "");
}

}  // namespace lnrsi::media

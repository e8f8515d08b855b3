#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "lnrsi/types.hpp"

// Orientations are numbered as in EXIF: 1 is upright, 2 to 4 are mirrored in x, both or y, and 5
// to 8 are those four with the axes exchanged.
namespace lnrsi::media {

/// The orientation in a block of EXIF, or 1 if it gives none.
[[nodiscard]] inline int exif_orientation(std::string_view exif) {
  constexpr std::size_t kOrientationTag = 274;
  constexpr std::size_t kEntryBytes = 12;
  if (exif.starts_with("Exif")) exif.remove_prefix(std::min<std::size_t>(6, exif.size()));
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i) {
      value =
          value * 256 + static_cast<unsigned char>(exif[at + (exif[0] == 'I' ? bytes - 1 - i : i)]);
    }
    return value;
  };
  const std::size_t list = number(4, 4);
  for (std::size_t i = 0; i < number(list, 2); ++i) {
    const std::size_t entry = list + 2 + i * kEntryBytes;
    if (number(entry, 2) == kOrientationTag) return static_cast<int>(number(entry + 8, 2));
  }
  return 1;
}

template <typename Sample>
void turn_upright(std::vector<Sample>& samples, ImageShape& shape, int channels, int orientation) {
  if (orientation < 2 || orientation > 8) return;
  const bool exchanged = orientation > 4;
  const int mirror = (orientation - 1) % 4;
  const ImageShape stored = shape;
  if (exchanged) std::swap(shape.height, shape.width);
  std::vector<Sample> turned(samples.size());
  Sample* out = turned.data();
  for (Index row = 0; row < shape.height; ++row) {
    const Index y = mirror >= 2 ? shape.height - 1 - row : row;
    for (Index column = 0; column < shape.width; ++column) {
      const Index x = mirror == 1 || mirror == 2 ? shape.width - 1 - column : column;
      const Sample* const in =
          &samples[(exchanged ? x * stored.width + y : y * stored.width + x) * channels];
      for (int c = 0; c < channels; ++c) *out++ = in[c];
    }
  }
  samples = std::move(turned);
}

}  // namespace lnrsi::media

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// A picture, row by row, with each pixel's channels side by side.
struct Frame {
  ImageShape shape;
  int channels = 1;  ///< 1 for grey; 3 for red, green, blue.
  std::vector<std::uint8_t> pixels;
  /// The same picture in 16 bits, if its source has more than 8. subtract_background() then uses
  /// these alone, and lets `pixels` be empty.
  std::vector<std::uint16_t> deep_pixels;
};

/// Gives a video's frames in order, then no value.
using FrameSource = std::function<std::optional<Frame>()>;

}  // namespace lnrsi

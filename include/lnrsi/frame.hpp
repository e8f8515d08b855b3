#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// An 8-bit picture, row by row, with each pixel's channels side by side.
struct Frame {
  ImageShape shape;
  int channels = 1;  ///< 1 for grey; 3 for red, green, blue.
  std::vector<std::uint8_t> pixels;
};

/// Gives a video's frames in order, then no value.
using FrameSource = std::function<std::optional<Frame>()>;

}  // namespace lnrsi

#pragma once

#include <string>

#include "lnrsi/frame.hpp"

namespace lnrsi::report {

/// Averages boxes of pixels until there are at most `most_pixels`.
[[nodiscard]] Frame shrink(const Frame& frame, double most_pixels);

/// One row as a small grey picture, stretched to full contrast. Missing pixels are black.
[[nodiscard]] Frame thumbnail(const Points& images, Index row, ImageShape shape);

/// The pixels as base64 text.
[[nodiscard]] std::string encode_pixels(const Frame& frame);

}  // namespace lnrsi::report

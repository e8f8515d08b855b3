#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "lnrsi/frame.hpp"

namespace lnrsi::report {

/// Averages boxes of pixels until there are at most `most_pixels`.
[[nodiscard]] Frame shrink(const Frame& frame, double most_pixels);

/// One row as a small picture, stretched to full contrast. Missing pixels are black.
[[nodiscard]] Frame thumbnail(const Points& images, Index row, ImageShape shape);

[[nodiscard]] std::string base64(std::span<const std::uint8_t> bytes);

}  // namespace lnrsi::report

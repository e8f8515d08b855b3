#include "report/pictures.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace lnrsi::report {
namespace {

constexpr double kThumbnailPixels = 48 * 42;

}  // namespace

Frame shrink(const Frame& frame, double most_pixels) {
  const auto [height, width] = frame.shape;
  const double factor = std::sqrt(most_pixels / static_cast<double>(height * width));
  if (factor >= 1) return frame;
  const auto shrunk = [&](Index side) {
    return static_cast<Index>(std::clamp(factor * side, 1.0, most_pixels));
  };
  Frame small{{shrunk(height), shrunk(width)}, frame.channels};
  const auto [rows, cols] = small.shape;
  for (Index row = 0; row < rows; ++row) {
    for (Index col = 0; col < cols; ++col) {
      for (int channel = 0; channel < frame.channels; ++channel) {
        Index sum = 0;
        Index count = 0;
        for (Index y = row * height / rows; y < (row + 1) * height / rows; ++y) {
          for (Index x = col * width / cols; x < (col + 1) * width / cols; ++x, ++count) {
            sum += frame.pixels[(y * width + x) * frame.channels + channel];
          }
        }
        small.pixels.push_back(static_cast<std::uint8_t>(sum / count));
      }
    }
  }
  return small;
}

Frame thumbnail(const Points& images, Index row, ImageShape shape) {
  const Matrix values = images.middle_rows(row, 1).copy<double>();
  const double lowest = values.minCoeff<Eigen::PropagateNumbers>();
  const double range = values.maxCoeff<Eigen::PropagateNumbers>() - lowest;
  Frame picture{shape, static_cast<int>(values.size() / (shape.height * shape.width))};
  for (const double value : values.row(0)) {
    const double level = (value - lowest) / range;
    picture.pixels.push_back(std::isfinite(level) ? static_cast<std::uint8_t>(255 * level) : 0);
  }
  return shrink(picture, kThumbnailPixels);
}

std::string base64(std::span<const std::uint8_t> bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string encoded;
  unsigned bits = 0;
  unsigned held = 0;
  for (const std::uint8_t byte : bytes) {
    bits = bits << 8U | byte;
    for (held += 8; held >= 6; held -= 6) encoded += kDigits[bits >> (held - 6) & 63U];
  }
  if (held > 0) encoded += kDigits[bits << (6 - held) & 63U];
  encoded.resize((encoded.size() + 3) / 4 * 4, '=');
  return encoded;
}

}  // namespace lnrsi::report

#include "report/frame_sampler.hpp"

#include <algorithm>

#include "linalg/quantile.hpp"
#include "report/pictures.hpp"

namespace lnrsi::report {
namespace {

constexpr double kKeptFramePixels = 240 * 180;
constexpr Index kMostKeptFrames = 10;
constexpr double kStrayValues = 0.001;

/// A 16-bit picture in 8 bits, stretched from the darkest to the brightest of `like`, but for a few
/// stray values.
Frame viewable(const Frame& picture, const Frame& like) {
  if (picture.deep_pixels.empty()) return picture;
  std::vector<std::uint16_t> values = like.deep_pixels;
  const double black = quantile_in_place(values, kStrayValues);
  const double range = std::max(1.0, quantile_in_place(values, 1 - kStrayValues) - black);
  Frame shown{picture.shape, picture.channels};
  for (const double value : picture.deep_pixels) {
    shown.pixels.push_back(
        static_cast<std::uint8_t>(255 * std::clamp((value - black) / range, 0.0, 1.0)));
  }
  return shown;
}

}  // namespace

void FrameSampler::add(const Separation& frame) {
  const auto& mask = frame.mask.pixels;
  shares_.push_back(1 - static_cast<double>(std::ranges::count(mask, 0)) / std::ssize(mask));
  if (frame.index % stride_ != 0) return;
  const auto small = [&](const Frame& part) {
    return shrink(viewable(part, frame.background), kKeptFramePixels);
  };
  kept_.push_back(
      {frame.index, small(frame.background), small(frame.foreground), small(frame.mask)});
  if (std::ssize(kept_) <= kMostKeptFrames) return;
  stride_ *= 2;
  std::erase_if(kept_, [&](const Separation& kept) { return kept.index % stride_ != 0; });
}

}  // namespace lnrsi::report

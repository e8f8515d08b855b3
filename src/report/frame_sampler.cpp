#include "report/frame_sampler.hpp"

#include <algorithm>

#include "report/pictures.hpp"

namespace lnrsi::report {
namespace {

constexpr double kKeptFramePixels = 240 * 180;
constexpr Index kMostKeptFrames = 10;

}  // namespace

void FrameSampler::add(const Separation& frame) {
  const auto& mask = frame.mask.pixels;
  shares_.push_back(1 - static_cast<double>(std::ranges::count(mask, 0)) / std::ssize(mask));
  if (frame.index % stride_ != 0) return;
  kept_.push_back({frame.index, shrink(frame.background, kKeptFramePixels),
                   shrink(frame.foreground, kKeptFramePixels),
                   shrink(frame.mask, kKeptFramePixels)});
  if (std::ssize(kept_) <= kMostKeptFrames) return;
  stride_ *= 2;
  std::erase_if(kept_, [&](const Separation& kept) { return kept.index % stride_ != 0; });
}

}  // namespace lnrsi::report

#include "report/mask_sampler.hpp"

#include <algorithm>
#include <array>

#include "report/pictures.hpp"

namespace lnrsi::report {
namespace {

/// Together they keep the page under 5 MB.
constexpr double kOverlayPixels = 400 * 225;
constexpr Index kMostOverlays = 13;

}  // namespace

void MaskSampler::add(const MaskedFrame& frame, const Frame& overlay) {
  std::array<Index, 256> areas{};
  for (const std::uint8_t number : frame.mask.pixels) ++areas.at(number);
  const auto pixels = static_cast<double>(frame.mask.pixels.size());
  shares_.push_back(1 - areas[0] / pixels);
  for (int number = 1; number < std::ssize(areas); ++number) {
    if (areas.at(number) == 0) continue;
    Sightings& seen = objects_.try_emplace(number, Sightings{frame.index}).first->second;
    seen = {seen.first, frame.index, std::max(seen.largest_share, areas.at(number) / pixels)};
  }
  if (frame.index % stride_ == 0) overlays_[frame.index] = shrink(overlay, kOverlayPixels);
  if (std::ssize(overlays_) > kMostOverlays) stride_ *= 2;
  std::erase_if(overlays_, [&](const auto& kept) { return kept.first % stride_ != 0; });
}

}  // namespace lnrsi::report

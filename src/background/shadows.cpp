#include "background/shadows.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"

namespace lnrsi {
namespace {

/// Gains are gathered in tenths. Shadows are looked for from 0.3 to 0.9.
constexpr int kGainBins = 10;
constexpr int kDarkestBin = 3;
constexpr float kLightestShadow = 0.9F;
/// How far a shadow's channels may stray from one factor, as a share of their level.
constexpr float kShadowTint = 0.1F;
constexpr float kShadowNoise = 1;
/// A slope of the background counts for its size, up to this many levels.
constexpr float kTellingSlope = 4;
/// Each sketch adds this much that tells nothing to every bin.
constexpr float kSilentSlopes = 4;
/// A bin holds shadows if the slopes that keep their sign outweigh the others by this share.
constexpr float kShadowAgreement = 0.2F;

/// For each bin: the weight of the slopes that keep their sign less the others', and that of all.
using Tally = Eigen::Array<float, 2, kGainBins>;

Tally tally_slopes(const Plane& levels, const Plane& background, Index cols) {
  const auto grey = [](const Plane& sketch) -> Plane {
    return (sketch.row(0) + sketch.row(sketch.rows() / 2) + sketch.bottomRows(1)) * (1.0F / 3);
  };
  const Plane seen = grey(levels).max(0);
  const Plane bare = grey(background).max(1);
  const auto is_shaded = [&](Index cell) {
    if (seen(cell) >= kLightestShadow * bare(cell)) return false;
    const float tint =
        (levels.col(cell) - seen(cell) / bare(cell) * background.col(cell)).abs().maxCoeff();
    return tint < kShadowTint * seen(cell) + kShadowNoise;
  };
  Tally tally = Tally::Zero();
  for (Index cell = 1; cell < seen.size(); ++cell) {
    if (!is_shaded(cell) || cell % cols == 0 || !is_shaded(cell - 1)) continue;
    const auto bin =
        static_cast<int>(kGainBins * (seen(cell) + seen(cell - 1)) / (bare(cell) + bare(cell - 1)));
    const float slope = bare(cell) - bare(cell - 1);
    const float weight = std::min(std::abs(slope), kTellingSlope);
    const float product = slope * (seen(cell) - seen(cell - 1));
    if (product != 0) tally(0, bin) += std::copysign(weight, product);
    tally(1, bin) += weight;
  }
  return tally;
}

}  // namespace

float darkest_shadow(const Sketches& sketches, const std::vector<Plane>& backgrounds) {
  std::vector<Tally> tallies(sketches.count());
  parallel_for(sketches.count(), [&](Index s) {
    tallies[s] = tally_slopes(sketches.levels[s], backgrounds[s], sketches.grid.cols);
  });
  Tally all = Tally::Zero();
  for (const Tally& tally : tallies) all += tally;
  for (int bin = kDarkestBin; bin < kGainBins; ++bin) {
    const float weight = all(1, bin) + kSilentSlopes * sketches.count();
    if (all(0, bin) > kShadowAgreement * weight) return (bin + 0.5F) / kGainBins;
  }
  return 1;
}

}  // namespace lnrsi

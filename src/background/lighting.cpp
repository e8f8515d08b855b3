#include "background/lighting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/quantile.hpp"
#include "rpca/pursuit.hpp"

namespace lnrsi {
namespace {

/// A probe is a run of pixels, and gives the mean of each channel in its two halves.
constexpr Index kProbes = 256;
constexpr Index kProbeHalf = 8;
/// Added to the probes, so that the ratios of dark ones stay near 1.
constexpr float kProbeFloor = 4;
/// A probe is in view if its sketches on either side are this like the background, and its values
/// have changed by factors that are no further apart than this.
constexpr float kLeastLikeness = 0.2F;
constexpr float kWidestFactors = 1.2F;
/// With fewer in view, a frame keeps the gain of the one before.
constexpr Index kFewestProbes = 8;
/// A pattern enters the low-rank part once it covers about this share of the window's entries.
/// The usual weight would admit far smaller ones, and so absorb slow objects.
constexpr double kLeastLightingShare = 0.06;
/// A window needs this many frames for each curve.
constexpr Index kFramesPerCurve = 8;
/// The curves average over many pixels, so a rough solution is enough.
constexpr double kLightingTolerance = 2e-2;
constexpr int kLightingIterations = 15;
/// A curve that changes the picture by a smaller share is not worth its time.
constexpr double kFaintestCurve = 0.008;
constexpr int kGainRounds = 3;
/// The spread of a coefficient over the pixels, in levels.
constexpr float kCoefficientSpread = 100;

struct Probes {
  Plane levels;  ///< Frames x values: one of every probe, then the next.
  Plane trust;   ///< Frames x probes: the likeness in the sketches on either side.
};

Probes read_probes(const Window& window, const Sketches& sketches, const Plane& likeness) {
  const auto [height, width] = window.shape();
  const Index values = Index{2} * window.channels();
  const Index used = std::min(kProbeHalf, 2 * sketches.grid.side);  // About as wide as a patch.
  Random random(0);
  std::vector<std::array<Index, 3>> places(kProbes);
  for (auto& [y, x, cell] : places) {
    y = random.below(height);
    x = random.below(width);
    cell = sketches.grid.cell_at(y, x);
  }
  std::ranges::sort(places);
  Probes probes{Plane(window.size(), kProbes * values), Plane(window.size(), kProbes)};
  parallel_for(window.size(), [&](Index t) {
    const Index after = std::ranges::lower_bound(sketches.times, t) - sketches.times.begin();
    const Index before = sketches.times[after] > t ? after - 1 : after;
    Eigen::Array<float, kProbeHalf, 6> halves;
    for (Index i = 0; i < kProbes; ++i) {
      const auto [y, x, cell] = places[i];
      window.read(t, y, x - kProbeHalf, 2 * kProbeHalf, halves.data(), 2 * kProbeHalf);
      for (Index v = 0; v < values; ++v) {
        probes.levels(t, v * kProbes + i) =
            std::max(0.0F, halves.col(v).segment(v % 2 == 0 ? kProbeHalf - used : 0, used).mean()) +
            kProbeFloor;
      }

      probes.trust(t, i) = std::min(likeness(before, cell), likeness(after, cell));
    }
  });
  return probes;
}

/// The probes' values in the sketches that show them, with the gains taken out.
Plane usual_levels(const Probes& probes, const std::vector<Index>& times, const VectorF& gains) {
  const Index values = probes.levels.cols() / kProbes;
  Plane usual = Plane::Zero(1, probes.levels.cols());
  Plane totals = Plane::Constant(1, kProbes, std::numeric_limits<float>::min());
  for (const Index t : times) {
    const Plane weights = probes.trust.row(t).square();
    usual += weights.replicate(1, values) * probes.levels.row(t);
    totals += gains[t] * weights;
  }
  return (usual / totals.replicate(1, values)).max(1);
}

/// The factor by which one channel of each probe exceeds its usual level in frame t, or NaN.
/// Returns their median, if enough are in view.
std::optional<float> find_factors(const Probes& probes, const Plane& usual, Index t,
                                  Matrix& factors) {
  const Index values = probes.levels.cols() / kProbes;
  const Plane ratios = probes.levels.row(t) / usual;
  const Eigen::Map<const Plane> by_probe(ratios.data(), values, kProbes);
  Plane low = by_probe.row(0);
  Plane high = low;
  for (const auto& value : by_probe.rowwise()) {
    low = low.min(value);
    high = high.max(value);
  }
  std::vector<float> seen;
  for (Index i = 0; i < kProbes; ++i) {
    factors(t, i) = std::nan("");
    if (probes.trust(t, i) < kLeastLikeness || high(i) > kWidestFactors * low(i)) continue;
    const Index channel = 2 * i % values;
    factors(t, i) = seen.emplace_back((by_probe(channel, i) + by_probe(channel + 1, i)) / 2);
  }
  if (std::ssize(seen) < kFewestProbes) return std::nullopt;
  return quantile_in_place(seen, 0.5);
}

}  // namespace

Lighting learn_lighting(const Window& window, const Sketches& sketches, const Plane& likeness) {
  const Index frames = window.size();
  const Probes probes = read_probes(window, sketches, likeness);
  VectorF gains = VectorF::Ones(frames);
  Matrix factors(frames, kProbes);
  std::vector<Index> every_frame(frames);
  std::iota(every_frame.begin(), every_frame.end(), 0);
  for (int round = 1; round <= kGainRounds; ++round) {
    const Plane usual = usual_levels(probes, sketches.times, gains);
    float gain = 1;
    for (const Index t : round < kGainRounds ? sketches.times : every_frame) {
      gains[t] = gain = find_factors(probes, usual, t, factors).value_or(gain);
    }
  }
  factors.colwise() -= gains.cast<double>();
  const double share = std::max(kLeastLightingShare, 1.0 / frames);
  const RpcaResult fit = pursue_components(
      factors, 1 / std::sqrt(share * factors.size()),
      {.rank = std::clamp<int>(frames / kFramesPerCurve, 1, kMostLightingCurves - 4),
       .tolerance = kLightingTolerance,
       .max_iterations = kLightingIterations});
  const Vector spreads = fit.model.singular_values / std::sqrt(factors.size());
  const Index rank = (spreads.array() > kFaintestCurve).count();
  // One more curve lets a pixel ignore the gain, as a lamp or a saturated sky does.
  const VectorF unlit = gains.mean() - gains.array();
  const bool gain_varies = unlit.norm() / std::sqrt(frames) > kFaintestCurve;

  const Index count = 1 + rank + window.fractions.cols() + (gain_varies ? 1 : 0);
  Lighting lighting{MatrixF(frames, count),
                    VectorF::Constant(count, kCoefficientSpread * kCoefficientSpread)};
  if (gain_varies) lighting.curves.col(count - 1) = unlit;
  lighting.curves.col(0) = gains;
  lighting.variances[0] = std::numeric_limits<float>::max();
  // Scaled to the change of a typical probe, so that a coefficient is about its pixel's level.
  lighting.curves.middleCols(1, rank) =
      (fit.low_rank * fit.model.components.topRows(rank).transpose() / std::sqrt(kProbes))
          .cast<float>();
  // A move by part of a pixel adds that much of the picture's slopes.
  lighting.curves.middleCols(1 + rank, window.fractions.cols()) = window.fractions;
  return lighting;
}

}  // namespace lnrsi

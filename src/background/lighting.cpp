#include "background/lighting.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "rpca/pursuit.hpp"

namespace lnrsi {
namespace {

constexpr Index kLightingSample = 768;
/// A pattern enters the low-rank part once it covers about this share of the window's entries.
/// The usual weight would admit far smaller ones, and so absorb slow objects.
constexpr double kLeastLightingShare = 0.06;
/// A window needs this many frames for each curve.
constexpr Index kFramesPerCurve = 8;
/// The curves average over many pixels, so a rough solution is enough.
constexpr double kLightingTolerance = 2e-3;
constexpr int kLightingIterations = 30;
constexpr double kBrightQuantile = 0.98;

Matrix sample_pixels(const Window& window) {
  Random random(0);
  std::vector<Index> places(kLightingSample);
  for (Index& place : places) place = random.below(std::ssize(window[0].pixels));
  Matrix sample(std::ssize(window), kLightingSample);
  for (Index t = 0; t < sample.rows(); ++t) {
    const std::vector<std::uint8_t>& pixels = window[t].pixels;
    for (Index j = 0; j < kLightingSample; ++j) sample(t, j) = pixels[places[j]];
  }
  return sample;
}

}  // namespace

Lighting learn_lighting(const Window& window) {
  const Matrix sample = sample_pixels(window);
  const Index frames = sample.rows();
  const double share = std::max(kLeastLightingShare, 1.0 / frames);
  const RpcaResult fit = pursue_components(
      sample, 1 / std::sqrt(share * sample.size()),
      {.rank = std::clamp<int>(frames / kFramesPerCurve, 1, kMostLightingCurves - 1),
       .tolerance = kLightingTolerance,
       .max_iterations = kLightingIterations});
  Vector levels = sample.colwise().mean();
  const auto brightness = static_cast<float>(quantile_in_place(levels, kBrightQuantile));

  const Index rank = fit.model.components.rows();
  constexpr float kFullScale = 255;
  if (rank == 0) {  // Nearly everything is black.
    return {MatrixF::Ones(frames, 1), VectorF::Constant(1, kFullScale * kFullScale), brightness};
  }
  // Scaled so that each curve has a mean square of 1, and coefficients are in grey levels.
  const Vector spreads = fit.model.singular_values / std::sqrt(sample.size());
  Matrix curves(frames, rank + 1);
  curves.leftCols(rank) = times_transposed(fit.low_rank, fit.model.components) *
                          (std::sqrt(kLightingSample) * spreads).cwiseInverse().asDiagonal();
  // One more curve lets a pixel ignore the gain, as a lamp or a saturated sky does.
  curves.col(rank) = 1 - curves.col(0).array();
  Vector variances(rank + 1);
  variances << spreads.cwiseAbs2(), spreads[0] * spreads[0];
  variances[0] = kFullScale * kFullScale;
  return {curves.cast<float>(), variances.cast<float>(), brightness};
}

}  // namespace lnrsi

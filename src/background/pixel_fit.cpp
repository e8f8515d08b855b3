#include "background/pixel_fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"
#include "linalg/products.hpp"

namespace lnrsi {
namespace {

/// Every fifth sample is tried as the commonest colour; 5 shares no factor with their layout.
constexpr int kModeStride = 5;
/// The widths of the robust loss in turn, and of the mode's kernel, as shares of the tolerance.
constexpr float kLossWidths[] = {1.0F, 0.7F, 0.5F};
constexpr float kModeWidth = 0.6F;
/// The noise that the prior is weighed against, as a share of the tolerance.
constexpr float kPriorNoise = 0.25F;
/// A frame darker than this share of the usual gain cannot show a pixel's colour.
constexpr float kLeastGain = 0.1F;

/// Writes the colour, at unit gain, that the most samples are close to.
LNRSI_VECTORISED void commonest_colour(const float* samples, const float* gains, int count,
                                       int channels, float width, float* colour) {
  const int stride = channels * kFitTile;
  const int second = channels == 3 ? kFitTile : 0;  // Grey is read as three equal channels.
  const int third = 2 * second;
  float best[kFitTile] = {};
  for (int trial = 0; trial < count; trial += kModeStride) {
    if (gains[trial] < kLeastGain) continue;
    const float* const tried = samples + trial * stride;
    float support[kFitTile] = {};
    for (int s = 0; s < count; ++s) {
      const float* const seen = samples + s * stride;
      const float gain = gains[s] / gains[trial];
#pragma omp simd
      for (int p = 0; p < kFitTile; ++p) {
        const float gap = std::abs(seen[p] - gain * tried[p]) +
                          std::abs(seen[second + p] - gain * tried[second + p]) +
                          std::abs(seen[third + p] - gain * tried[third + p]);
        support[p] += gap < 3 * width ? 3 * width - gap : 0;
      }
    }
    for (int p = 0; p < kFitTile; ++p) {
      if (support[p] <= best[p]) continue;
      best[p] = support[p];
      for (int i = p; i < stride; i += kFitTile) colour[i] = tried[i] / gains[trial];
    }
  }
}

/// Geman and McClure's weights, one for all of a pixel's channels. `fitted` is replaced by the
/// weighted samples.
LNRSI_VECTORISED void weigh_samples(const float* samples, int count, int channels, float width,
                                    float* fitted, float* weights) {
  const float scale = 1 / (channels * width * width);
  for (int s = 0; s < count; ++s, weights += kFitTile) {
    float squares[kFitTile] = {};
    for (int c = 0; c < channels; ++c) {
      const int start = (s * channels + c) * kFitTile;
#pragma omp simd
      for (int p = 0; p < kFitTile; ++p) {
        const float gap = samples[start + p] - fitted[start + p];
        squares[p] += gap * gap;
      }
    }
#pragma omp simd
    for (int p = 0; p < kFitTile; ++p) {
      const float spread = 1 + scale * squares[p];
      weights[p] = 1 / (spread * spread);
    }
    for (int c = 0; c < channels; ++c) {
      const int start = (s * channels + c) * kFitTile;
#pragma omp simd
      for (int p = 0; p < kFitTile; ++p) fitted[start + p] = weights[p] * samples[start + p];
    }
  }
}

/// Solves every pixel's normal equations at once by Gauss-Jordan elimination. Row i * rank + j of
/// `normal` holds entry (i, j); `sides` becomes the solutions.
LNRSI_VECTORISED void solve_pixels(int rank, int channels, const float* ridges, float* normal,
                                   float* sides) {
  const auto entry = [&](int i, int j) { return normal + (i * rank + j) * kFitTile; };
  const auto side = [&](int i, int c) { return sides + (i * channels + c) * kFitTile; };
  for (int k = 0; k < rank; ++k) {
    // The ridge joins its pivot late, so that rounding cannot leave the pivot at zero.
    float inverse[kFitTile];
    for (int p = 0; p < kFitTile; ++p) inverse[p] = 1 / (std::abs(entry(k, k)[p]) + ridges[k]);
    for (int j = k + 1; j < rank + channels; ++j) {
      const auto cell = [&](int i) { return j < rank ? entry(i, j) : side(i, j - rank); };
      float* const pivot_row = cell(k);
      for (int p = 0; p < kFitTile; ++p) pivot_row[p] *= inverse[p];
      for (int i = 0; i < rank; ++i) {
        if (i == k) continue;
        float* const row = cell(i);
        const float* const factor = entry(i, k);
#pragma omp simd
        for (int p = 0; p < kFitTile; ++p) row[p] -= factor[p] * pivot_row[p];
      }
    }
  }
}

}  // namespace

PixelFit fit_pixels(const MatrixF& samples, const MatrixF& curves, const VectorF& variances,
                    float tolerance) {
  const int count = samples.rows();
  const int channels = samples.cols() / kFitTile;
  const int rank = curves.cols();
  MatrixF curve_products(count, rank * rank);
  for (int i = 0; i < rank; ++i) {
    curve_products.middleCols(i * rank, rank) = curves.col(i).asDiagonal() * curves;
  }
  const float noise = kPriorNoise * tolerance;
  const VectorF ridges = noise * noise * variances.cwiseInverse();
  const VectorF gains = curves.col(0);

  PixelFit fit{MatrixF::Zero(rank, samples.cols()), MatrixF(count, samples.cols())};
  commonest_colour(samples.data(), gains.data(), count, channels, kModeWidth * tolerance,
                   fit.coefficients.data());
  multiply(curves, Op::plain, fit.coefficients, Op::plain, fit.fitted);
  MatrixF weights(count, kFitTile);
  MatrixF normal(rank * rank, kFitTile);
  for (const float width : kLossWidths) {
    weigh_samples(samples.data(), count, channels, width * tolerance, fit.fitted.data(),
                  weights.data());
    multiply(curve_products, Op::transposed, weights, Op::plain, normal);
    multiply(curves, Op::transposed, fit.fitted, Op::plain, fit.coefficients);
    solve_pixels(rank, channels, ridges.data(), normal.data(), fit.coefficients.data());
    multiply(curves, Op::plain, fit.coefficients, Op::plain, fit.fitted);
  }
  return fit;
}

}  // namespace lnrsi

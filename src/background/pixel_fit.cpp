#include "background/pixel_fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"
#include "linalg/products.hpp"

namespace lnrsi {
namespace {

/// The noise, in levels, that the priors are weighed against.
constexpr float kPriorNoise = 4;

LNRSI_VECTORISED void weigh_samples(const float* samples, const float* weights, int count,
                                    int channels, float* weighted) {
  for (int s = 0; s < count; ++s, weights += kFitTile) {
    for (int c = 0; c < channels; ++c, samples += kFitTile, weighted += kFitTile) {
#pragma omp simd
      for (int p = 0; p < kFitTile; ++p) weighted[p] = weights[p] * samples[p];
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

LNRSI_VECTORISED void find_scatter(const float* samples, const float* fitted, const float* weights,
                                   int count, int channels, float* scatter) {
  const int second = channels == 3 ? kFitTile : 0;  // Grey is three equal channels.
  float sums[kScatterRows][kFitTile] = {};
  for (int s = 0; s < count; ++s) {
#pragma omp simd
    for (int p = 0; p < kFitTile; ++p) {
      const float a = samples[p] - fitted[p];
      const float b = samples[second + p] - fitted[second + p];
      const float c = samples[2 * second + p] - fitted[2 * second + p];
      const float weight = weights[p];
      sums[0][p] += weight * a * a;
      sums[1][p] += weight * a * b;
      sums[2][p] += weight * b * b;
      sums[3][p] += weight * a * c;
      sums[4][p] += weight * b * c;
      sums[5][p] += weight * c * c;
      sums[6][p] += weight;
    }
    samples += channels * kFitTile;
    fitted += channels * kFitTile;
    weights += kFitTile;
  }
  for (const auto& sum : sums) {
    scatter = std::copy_n(sum, kFitTile, scatter);
  }
}

}  // namespace

PixelFit::PixelFit(const Lighting& lighting, const std::vector<Index>& times, int channels)
    : samples(times.size(), channels * kFitTile),
      weights(times.size(), kFitTile),
      coefficients(lighting.curves.cols(), samples.cols()),
      fitted(samples.rows(), samples.cols()),
      curves_(lighting.curves(times, Eigen::all)),
      curve_products_(curves_.rows(), curves_.cols() * curves_.cols()),
      ridges_(kPriorNoise * kPriorNoise * lighting.variances.cwiseInverse()),
      normal_(curve_products_.cols(), kFitTile) {
  const Index rank = curves_.cols();
  for (Index i = 0; i < rank; ++i) {
    curve_products_.middleCols(i * rank, rank) = curves_.col(i).asDiagonal() * curves_;
  }
}

void PixelFit::solve() {
  const int channels = samples.cols() / kFitTile;
  weigh_samples(samples.data(), weights.data(), samples.rows(), channels, fitted.data());
  multiply(curve_products_, Op::transposed, weights, Op::plain, normal_);
  multiply(curves_, Op::transposed, fitted, Op::plain, coefficients);
  solve_pixels(curves_.cols(), channels, ridges_.data(), normal_.data(), coefficients.data());
  multiply(curves_, Op::plain, coefficients, Op::plain, fitted);
}

MatrixF PixelFit::scatter() const {
  MatrixF entries(kScatterRows, kFitTile);
  find_scatter(samples.data(), fitted.data(), weights.data(), samples.rows(),
               samples.cols() / kFitTile, entries.data());
  return entries;
}

}  // namespace lnrsi

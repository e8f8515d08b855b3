#include "background/noise.hpp"

#include <algorithm>
#include <cmath>

#include "background/pixel_fit.hpp"
#include "background/sketch.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// What compression and reflections add near an object, however calm the pixel is without it: in
/// levels for each channel and for all alike, and as a share of the pixel's colour.
constexpr float kChannelNoise = 3;
constexpr float kGreyNoise = 2;
constexpr float kGainNoise = 0.02F;
/// A pixel's own residuals are joined by this many of the typical pixel's.
constexpr float kBorrowedViews = 1;
constexpr int kScatterBlurs = 2;
constexpr Index kVarianceSample = 2048;
constexpr Index kWhitenedRows = 16;

/// How far each pixel of row y, in its middle channel, is from the mean of its four neighbours.
/// A frame that is blurred by focus, shake or compression loses about that much.
Plane fine_details(const ConstRef<float>& colours, Index y, Index width) {
  const auto row = [&](Index i) {
    return colours.row(std::clamp<Index>(i, 0, colours.rows() - 1))
        .array()
        .segment(colours.cols() > width ? width : 0, width);
  };
  Plane details = (row(y - 1) + row(y + 1) - 2 * row(y)) / 4;
  const Plane steps = (row(y).tail(width - 1) - row(y).head(width - 1)) / 4;
  details.leftCols(width - 1) += steps;
  details.rightCols(width - 1) -= steps;
  return details;
}

/// Inverts the Cholesky factor of each pixel's covariance. Entries are `plane` apart.
/// `details` are replaced by the inverse of a channel's noise.
LNRSI_VECTORISED void whiten_row(float* entries, const float* colours, float* details, Index second,
                                 Index width, Index plane, float variance, float tolerance) {
  const float own = std::pow(tolerance * kChannelNoise, 2.0F);
  const float least_common = std::pow(tolerance * kGreyNoise, 2.0F);
  const float relative = std::pow(tolerance * kGainNoise, 2.0F);
#pragma omp simd
  for (Index x = 0; x < width; ++x) {
    float* const e = entries + x;
    const float r = colours[x];
    const float g = colours[second + x];
    const float b = colours[2 * second + x];
    const float along =
        relative / (1 + (r * r + g * g + b * b) / (3 * kBrightLevel * kBrightLevel));
    const float common = least_common + details[x] * details[x];
    const float share = 1 / (e[6 * plane] + kBorrowedViews);
    const float borrowed = share * (1 + kBorrowedViews) * variance;  // The fit used up one view.
    const float diagonal = own + common + borrowed;
    const float a00 = share * e[0] + diagonal + along * r * r;
    const float a10 = share * e[plane] + common + along * r * g;
    const float a11 = share * e[2 * plane] + diagonal + along * g * g;
    const float a20 = share * e[3 * plane] + common + along * r * b;
    const float a21 = share * e[4 * plane] + common + along * g * b;
    const float a22 = share * e[5 * plane] + diagonal + along * b * b;
    const float i00 = 1 / std::sqrt(a00);
    const float l10 = a10 * i00;
    const float l20 = a20 * i00;
    const float i11 = 1 / std::sqrt(larger(own, a11 - l10 * l10));
    const float l21 = (a21 - l20 * l10) * i11;
    const float i22 = 1 / std::sqrt(larger(own, a22 - l20 * l20 - l21 * l21));
    const float i10 = -l10 * i00 * i11;
    e[0] = i00;
    e[plane] = i10;
    e[2 * plane] = i11;
    e[3 * plane] = -(l20 * i00 + l21 * i10) * i22;
    e[4 * plane] = -l21 * i11 * i22;
    e[5 * plane] = i22;
    details[x] = std::sqrt(3 / (a00 + a11 + a22));
  }
}

}  // namespace

float typical_variance(const Plane& scatter) {
  const Index plane = scatter.size() / kScatterRows;
  Random random(0);
  std::vector<float> variances(kVarianceSample);
  for (float& variance : variances) {
    const float* const e = &scatter(random.below(plane));
    variance = (e[0] + e[2 * plane] + e[5 * plane]) / 3 / std::max(1.0F, e[6 * plane] - 1);
  }
  return median_of(std::move(variances));
}

void whiten_scatter(Plane& scatter, const ConstRef<float>& colours, float variance,
                    float tolerance) {
  const Index height = scatter.rows() / kScatterRows;
  const Index width = scatter.cols();
  // A few views say little of one pixel, and what reaches its neighbours will reach it too.
  parallel_for(kScatterRows, [&](Index e) {
    for (int pass = 0; pass < kScatterBlurs; ++pass)
      blur_cells(&scatter(e * height, 0), height, width);
  });
  Plane units(height, width);
  parallel_each(height, kWhitenedRows, [&](Index y) {
    units.row(y) = fine_details(colours, y, width);
    whiten_row(&scatter(y, 0), colours.row(y).data(), &units(y, 0),
               colours.cols() > width ? width : 0, width, units.size(), variance, tolerance);
  });
  // A slope is as noisy as the noisiest of the pixels that it is taken from.
  parallel_each(height, kWhitenedRows, [&](Index y) {
    const auto own = [&](Index row) { return units.row(std::clamp<Index>(row, 0, height - 1)); };
    auto slopes = scatter.row((kScatterRows - 1) * height + y);
    slopes = own(y).min(own(y - 1)).min(own(y + 1));
    slopes.head(width - 1) = slopes.head(width - 1).min(own(y).tail(width - 1));
    slopes.tail(width - 1) = slopes.tail(width - 1).min(own(y).head(width - 1));
  });
}

}  // namespace lnrsi

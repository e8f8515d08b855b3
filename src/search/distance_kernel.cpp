#include "search/distance_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "base/pages.hpp"

namespace lnrsi {
namespace {

constexpr Index kRulerTasks = 32;
constexpr Index kLeastRulerRows = 4096;
/// Queries may lie anywhere, but their scores must stay finite.
constexpr float kFarthestQuery = 1e14F;
constexpr int kLargestScaleExponent = 120;
constexpr Index kCrowdProbes = 24;
constexpr Index kMostCrowdSample = 20000;
constexpr float kBlurredRoundings = 10;
/// Telling more points apart one by one costs more than the slower scoring does.
constexpr double kLargestCrowd = 100;

/// Estimates how many others a unit row has whose |cosine| with it is within `blur` of 1.
double mean_crowd(const RowsView& points, float blur) {
  if (points.rows() <= kLargestCrowd) return 0;
  const auto every = [](const RowsView& rows, Index step) {
    return RowsView(rows.data(), rows.rows() / step, rows.cols(),
                    Eigen::OuterStride<>(step * rows.outerStride()));
  };
  const Index step = 1 + points.rows() / kMostCrowdSample;
  const RowsView sample = every(points, step);
  const RowsView probes = every(sample, sample.rows() / kCrowdProbes);
  const Index close = (times_transposed(sample, probes).array().abs() > 1 - blur).count();
  return static_cast<double>(step) * (close - probes.rows()) / probes.rows();
}

}  // namespace

DistanceKernel::DistanceKernel(const RowsView& points, bool ignore_sign)
    : ignore_sign(ignore_sign),
      rounding(std::numeric_limits<float>::epsilon() / 2 *
               (4 + std::sqrt(static_cast<float>(points.cols())))) {
  if (points.size() == 0) return;
  if (ignore_sign) {
    const bool crowded = mean_crowd(points, kBlurredRoundings * rounding) > kLargestCrowd;
    scoring = crowded ? Scoring::both_signs : Scoring::product;
    return;
  }
  const Index per_task = std::max(kLeastRulerRows, points.rows() / kRulerTasks + 1);
  VectorF largest = VectorF::Zero(kRulerTasks);
  parallel_blocks(points.rows(), per_task, [&](Index first, Index count) {
    largest[first / per_task] = points.middleRows(first, count).cwiseAbs().maxCoeff();
  });
  int exponent = 0;
  std::frexp(largest.maxCoeff(), &exponent);
  scale = std::ldexp(1.0F, std::clamp(-exponent, -kLargestScaleExponent, kLargestScaleExponent));
}

MatrixF DistanceKernel::place(const RowsView& points, std::span<const int> rows) const {
  constexpr Index kRowsAhead = 8;
  MatrixF placed(rows.size(), points.cols());
  for (Index i = 0; i < placed.rows(); ++i) {
    if (i + kRowsAhead < placed.rows()) prefetch_row(points, rows[i + kRowsAhead]);
    placed.row(i) =
        (scale * points.row(rows[i])).cwiseMin(kFarthestQuery).cwiseMax(-kFarthestQuery);
  }
  return placed;
}

VectorF DistanceKernel::offsets(const MatrixF& placed) const {
  VectorF squares = VectorF::Zero(placed.rows());
  if (scoring != Scoring::product) return squares;
  // Row by row in step, because Eigen's order of addition would depend on each row's alignment.
  for (Index j = 0; j < placed.cols(); ++j) squares += placed.col(j).cwiseAbs2();
  return squares;
}

}  // namespace lnrsi

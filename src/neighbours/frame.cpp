#include "neighbours/frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kFrameTasks = 32;
constexpr Index kLeastFrameRows = 4096;
/// Queries may lie anywhere, but their scores must stay finite.
constexpr float kFarthestQuery = 1e14F;
constexpr int kLargestScaleExponent = 120;

}  // namespace

Frame::Frame(const RowsView& points, bool ignore_sign)
    : ignore_sign(ignore_sign),
      rounding(std::numeric_limits<float>::epsilon() / 2 *
               (4 + std::sqrt(static_cast<float>(points.cols())))) {
  if (ignore_sign || points.size() == 0) return;
  const Index per_task = std::max(kLeastFrameRows, points.rows() / kFrameTasks + 1);
  VectorF largest = VectorF::Zero(kFrameTasks);
  parallel_blocks(points.rows(), per_task, [&](Index first, Index count) {
    largest[first / per_task] = points.middleRows(first, count).cwiseAbs().maxCoeff();
  });
  int exponent = 0;
  std::frexp(largest.maxCoeff(), &exponent);
  scale = std::ldexp(1.0F, std::clamp(-exponent, -kLargestScaleExponent, kLargestScaleExponent));
}

MatrixF Frame::place(const RowsView& points, std::span<const int> rows) const {
  constexpr Index kRowsAhead = 8;
  MatrixF placed(rows.size(), points.cols());
  for (Index i = 0; i < placed.rows(); ++i) {
    if (i + kRowsAhead < placed.rows()) prefetch_row(points, rows[i + kRowsAhead]);
    placed.row(i) =
        (scale * points.row(rows[i])).cwiseMin(kFarthestQuery).cwiseMax(-kFarthestQuery);
  }
  return placed;
}

VectorF Frame::offsets(const MatrixF& placed) const {
  VectorF squares = VectorF::Zero(placed.rows());
  if (!ignore_sign) return squares;
  // Row by row in step, because Eigen's order of addition would depend on each row's alignment.
  for (Index j = 0; j < placed.cols(); ++j) squares += placed.col(j).cwiseAbs2();
  return squares;
}

}  // namespace lnrsi

#include "neighbours/frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kFrameTasks = 32;
constexpr Index kLeastFrameRows = 4096;
constexpr int kLargestScaleExponent = 120;

}  // namespace

Frame::Frame(const RowsView& points, bool ignore_sign)
    : ignore_sign(ignore_sign),
      origin(Eigen::RowVectorXf::Zero(points.cols())),
      rounding(std::numeric_limits<float>::epsilon() / 2 *
               (4 + std::sqrt(static_cast<float>(points.cols())))) {
  if (ignore_sign || points.size() == 0) return;
  const Index per_task = std::max(kLeastFrameRows, points.rows() / kFrameTasks + 1);
  Matrix sums = Matrix::Zero(kFrameTasks, points.cols());
  VectorF largest = VectorF::Zero(kFrameTasks);
  parallel_blocks(points.rows(), per_task, [&](Index first, Index count) {
    Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(points.cols());
    for (Index i = first; i < first + count; ++i) sum += points.row(i).cast<double>();
    sums.row(first / per_task) = sum;
    largest[first / per_task] = points.middleRows(first, count).cwiseAbs().maxCoeff();
  });
  origin = (sums.colwise().sum() / points.rows()).cast<float>();
  int exponent = 0;
  std::frexp(largest.maxCoeff(), &exponent);
  scale = std::ldexp(1.0F, std::clamp(-exponent, -kLargestScaleExponent, kLargestScaleExponent));
}

MatrixF Frame::place(const RowsView& points, std::span<const int> rows) const {
  constexpr Index kRowsAhead = 8;
  MatrixF placed(rows.size(), points.cols());
  for (Index i = 0; i < placed.rows(); ++i) {
    if (i + kRowsAhead < placed.rows()) prefetch_row(points, rows[i + kRowsAhead]);
    placed.row(i) = scale * points.row(rows[i]) - scale * origin;
  }
  return placed;
}

}  // namespace lnrsi

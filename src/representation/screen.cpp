#include "representation/screen.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>

#include "runtime/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr Index kScreenedRun = 32;

LNRSI_VECTORISED void largest_of_runs(const float* values, Index runs, float* largest) {
  for (Index run = 0; run < runs; ++run, values += kScreenedRun) {
    float most = 0;
#pragma omp simd reduction(max : most)
    for (Index j = 0; j < kScreenedRun; ++j)
      most = std::abs(values[j]) > most ? std::abs(values[j]) : most;
    largest[run] = most;
  }
}

}  // namespace

// The error of a product of unit rows is at most half an epsilon for each term.
SlopeScreen::SlopeScreen(const Matrix& points)
    : longest_(std::max(points.rowwise().norm().maxCoeff(), std::numeric_limits<double>::min())),
      atoms_(points.rows(), points.cols() + 1),
      rounding_(std::numeric_limits<float>::epsilon() * static_cast<float>(points.cols() + 4)) {
  atoms_ << (points / longest_).cast<float>(), VectorF::Ones(points.rows());
}

void SlopeScreen::measure(const ConstRef<double>& gradients, const Vector& offsets,
                          Slopes& slopes) const {
  Matrix rows(gradients.rows(), atoms_.cols());
  rows << longest_ * gradients, offsets;
  slopes.units = rows.rowwise().stableNorm().cwiseMax(std::numeric_limits<double>::min());
  if (slopes.scaled.rows() < rows.rows()) {
    const Index runs = (atoms_.rows() + kScreenedRun - 1) / kScreenedRun;
    slopes.scaled.setZero(rows.rows(), runs * kScreenedRun);
  }
  const MatrixF scaled = (slopes.units.cwiseInverse().asDiagonal() * rows).cast<float>();
  multiply(scaled, Op::plain, atoms_, Op::transposed,
           slopes.scaled.topLeftCorner(rows.rows(), atoms_.rows()));
}

std::vector<int> SlopeScreen::steepest(const Slopes& slopes, Index row, Index count,
                                       double floor) const {
  const float* const values = slopes.scaled.row(row).data();
  std::vector<float> largest(slopes.scaled.cols() / kScreenedRun);
  largest_of_runs(values, std::ssize(largest), largest.data());
  double least = floor / slopes.units[row] - rounding_;
  // As many points as runs reach the least of those runs' largest slopes.
  std::vector<float> steep;
  std::ranges::copy_if(largest, std::back_inserter(steep), [&](float v) { return v > least; });
  if (count < std::ssize(steep)) {
    std::ranges::nth_element(steep, steep.begin() + count, std::greater());
    least = std::max<double>(least, steep[count] - 2 * rounding_);
  }
  std::vector<int> found;
  for (Index run = 0; run < std::ssize(largest); ++run) {
    if (largest[run] < least) continue;
    for (Index j = run * kScreenedRun; j < std::min(atoms_.rows(), (run + 1) * kScreenedRun); ++j) {
      if (std::abs(values[j]) >= least) found.push_back(static_cast<int>(j));
    }
  }
  return found;
}

}  // namespace lnrsi

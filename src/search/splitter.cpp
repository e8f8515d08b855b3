#include "search/splitter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/kmeans.hpp"

namespace lnrsi {
namespace {

constexpr Index kTrainingPointsPerCentre = 16;
constexpr int kCellIterations = 4;
constexpr Index kRowsPerAssignment = 128;
constexpr float kNarrowCosine = 0.99F;

}  // namespace

LocalView::LocalView(const DistanceKernel& kernel, const MatrixF& rows) : origin_(rows.row(0)) {
  if (!kernel.ignore_sign) return;
  flips_ = ((rows * origin_.transpose()).array().abs() > kNarrowCosine).all();
  ignores_sign_ = !flips_;
  if (ignores_sign_) origin_.setZero();
}

MatrixF LocalView::to_local(MatrixF rows) const {
  if (ignores_sign_) return rows;
  for (auto row : rows.rowwise()) {
    if (flips_ && row.dot(origin_) < 0) row *= -1;
    row -= origin_;
  }
  return rows;
}

MatrixF LocalView::from_local(MatrixF rows) const {
  rows.rowwise() += origin_;
  if (flips_) rows.rowwise().normalize();
  return rows;
}

Splitter::Splitter(const RowsView& points, const DistanceKernel& kernel,
                   const std::vector<int>& rows, Index parts, std::uint64_t seed)
    : points_(points), kernel_(kernel) {
  const Index n = std::ssize(rows);
  std::vector<int> sample;
  for (const Index i : Random(seed).sample(n, kTrainingPointsPerCentre * parts)) {
    sample.push_back(rows[i]);
  }
  MatrixF training = kernel.place(points, sample);
  view_ = LocalView(kernel, training);
  const KMeansOptions options{.starts = 1,
                              .max_iterations = kCellIterations,
                              .ignore_sign = view_.ignores_sign(),
                              .seed = seed};
  centres_ = kmeans(view_.to_local(std::move(training)), static_cast<int>(parts), options).centres;
}

Labels Splitter::labels_of(std::span<const int> rows) const {
  Labels labels(rows.size());
  parallel_blocks(std::ssize(rows), kRowsPerAssignment, [&](Index first, Index count) {
    const MatrixF local = view_.to_local(kernel_.place(points_, rows.subspan(first, count)));
    std::ranges::copy(nearest_centres(local, centres_, view_.ignores_sign()), &labels[first]);
  });
  return labels;
}

}  // namespace lnrsi

#include "cuts/shared_gaussian.hpp"

#include <algorithm>
#include <vector>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/kmeans.hpp"
#include "linalg/scaling.hpp"

namespace lnrsi {
namespace {

/// The share of the covariance that is given to a sphere.
constexpr double kSphereShare = 0.1;
constexpr Index kMixtureRows = 512;
constexpr Index kSettledPointsOneIn = 1000;

}  // namespace

SharedGaussian::SharedGaussian(const MatrixF& points, const VectorF& counts)
    : points_(points), counts_(counts), moments_(Matrix::Zero(points.cols(), points.cols())) {
  const Index per_task = std::max(kMixtureRows, pieces_for(points.rows(), 16));
  std::vector<Matrix> parts(pieces_for(points.rows(), per_task), moments_);
  parallel_blocks(points.rows(), per_task, [&](Index first, Index count) {
    for (Index at = first; at < first + count; at += kMixtureRows) {
      const Index length = std::min(kMixtureRows, first + count - at);
      const Matrix rows = counts.segment(at, length).cast<double>().cwiseSqrt().asDiagonal() *
                          points.middleRows(at, length).cast<double>();
      multiply(rows, Op::transposed, rows, Op::plain, parts[first / per_task], 1, 1);
    }
  });
  for (const Matrix& part : parts) moments_ += part;
}

SharedGaussian::Scores SharedGaussian::scores_for(const Matrix& sums, const Vector& sizes,
                                                  const Matrix& centres) const {
  Matrix covariance =
      (moments_ - transposed_times(sums, Matrix(sizes.cwiseInverse().asDiagonal() * sums))) /
      sizes.sum();
  // The floor stands in for the spread of groups that are single points.
  const double sphere =
      std::max(covariance.trace(), 1e-9 * moments_.trace() / sizes.sum() + 1e-30) /
      covariance.rows();
  covariance *= 1 - kSphereShare;
  covariance.diagonal().array() += kSphereShare * sphere;
  Matrix slopes = centres;
  if (!solve_positive_definite(covariance, slopes)) slopes /= sphere;
  const Vector offsets =
      sizes.array().log() - slopes.cwiseProduct(centres).rowwise().sum().array() / 2;
  return {slopes.cast<float>(), offsets.transpose().cast<float>()};
}

Labels SharedGaussian::refined(Labels labels, int most_rounds) const {
  const Index n = points_.rows();
  const int k = count_groups(labels);
  Matrix sums = Matrix::Zero(k, points_.cols());
  Vector sizes = Vector::Zero(k);
  const auto add = [&](Index i, int group, double sign) {
    if (group == kRejected) return;
    sums.row(group) += sign * counts_[i] * points_.row(i).cast<double>();
    sizes[group] += sign * counts_[i];
  };
  for (Index i = 0; i < n; ++i) add(i, labels[i], 1);
  if (k < 2 || sizes.minCoeff() == 0) return labels;
  for (int round = 0; round < most_rounds; ++round) {
    const Scores scores = scores_for(sums, sizes, sizes.cwiseInverse().asDiagonal() * sums);
    const Labels likeliest = highest_scores(points_, scores.slopes, -scores.offsets.transpose());
    Index moved = 0;
    for (Index i = 0; i < n; ++i) {
      if (likeliest[i] == labels[i] || (labels[i] != kRejected && sizes[labels[i]] <= counts_[i]))
        continue;
      add(i, labels[i], -1);
      add(i, labels[i] = likeliest[i], 1);
      ++moved;
    }
    if (moved * kSettledPointsOneIn <= n) break;
  }
  return labels;
}

MatrixF SharedGaussian::probabilities(const MatrixF& shares, const VectorF& pull) const {
  const auto totals = [&](const VectorF& weights) {
    const MatrixF weighted = weights.asDiagonal() * shares;
    const Vector sizes =
        (VectorF::Ones(shares.rows()).transpose() * weighted).cast<double>().cwiseMax(1e-6);
    return std::pair(Matrix(transposed_times(weighted, points_).cast<double>()), sizes);
  };
  const auto [sums, sizes] = totals(counts_);
  const auto [pulled, pulls] = totals(pull);
  const Scores scores = scores_for(sums, sizes, pulls.cwiseInverse().asDiagonal() * pulled);
  MatrixF odds = times_transposed(points_, scores.slopes);
  odds.rowwise() += scores.offsets;
  return softmax_rows(std::move(odds));
}

}  // namespace lnrsi

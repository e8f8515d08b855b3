#include "refine/group_models.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "linalg/decompositions.hpp"

namespace lnrsi {
namespace {

/// The shares of a covariance that may be given to the sphere.
constexpr std::array kShrinkages{0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.97};
constexpr double kHeavyShrinkage = 0.5;
/// A group is fitted on at most this many evenly spaced members.
constexpr Index kMostFitted = 2000;
constexpr double kLeastMass = 3;
constexpr Index kFitBlock = 1024;

}  // namespace

GroupModels::GroupModels(const ConstRef<float>& points, Metric metric, const Labels& labels, int k,
                         const VectorF& weights)
    : points_(points), metric_(metric), weights_(weights), groups_(k) {
  const auto members = group_members(labels, k);
  Matrix totals = Matrix::Zero(k, kShrinkages.size());
  parallel_for(k, [&](Index g) {
    Group& group = groups_[g];
    fit_group(group, members[g]);
    if (!has(static_cast<int>(g))) return;
    const Projected own = project(group, group.rows);
    for (Index s = 0; s < totals.cols(); ++s) {
      const Fit fit = evaluate(group, own, kShrinkages[s]);
      totals(g, s) = group.share * fit.log_likelihoods.dot(own.weights) / group.mass;
    }
  });
  Index best = 0;
  log_likelihood_ = totals.colwise().sum().maxCoeff(&best);
  shrinkage_ = kShrinkages[best];
  if (std::ranges::any_of(groups_, [](const Group& group) { return group.mass == 0; })) {
    log_likelihood_ = -std::numeric_limits<double>::infinity();
  }
}

void GroupModels::fit_group(Group& group, const std::vector<Index>& members) const {
  const Index size = std::ssize(members);
  const Index count = std::min(size, kMostFitted);
  for (Index i = 0; i < count; ++i) group.rows.push_back(members[i * size / count]);
  const VectorF weights = weights_(group.rows);
  const double mass = weights.sum();
  if (mass < kLeastMass) return;

  MatrixF data = Points(points_).copy<float>(group.rows);
  group.centre = Eigen::RowVectorXf::Zero(data.cols());
  if (metric_ == Metric::euclidean) group.centre = weights.transpose() * data / mass;
  data = weights.cwiseSqrt().asDiagonal() * (data.rowwise() - group.centre);
  // The smaller of the two Gram matrices has the same eigenvalues.
  const bool tall = count >= data.cols();
  auto pairs = symmetric_eigen(tall ? transposed_times(data, data) : times_transposed(data, data));
  if (!std::isnormal(pairs.values[0] * 1e-12F)) return;
  const Index rank = (pairs.values.array() > 1e-6F * pairs.values[0]).count();
  group.scatter = pairs.values.head(rank).cast<double>();
  group.axes = pairs.vectors.topRows(rank);
  if (!tall) {
    group.axes =
        pairs.values.head(rank).cwiseSqrt().cwiseInverse().asDiagonal() * times(group.axes, data);
  }
  group.mass = mass;
  group.share = static_cast<double>(size) / static_cast<double>(points_.rows());
}

GroupModels::Projected GroupModels::project(const Group& group,
                                            const std::vector<Index>& rows) const {
  MatrixF offsets = Points(points_).copy<float>(rows);
  offsets.rowwise() -= group.centre;
  const Index rank = group.axes.rows();
  Projected projected{MatrixF(offsets.rows(), rank + 1), VectorF(offsets.rows())};
  auto squares = projected.squares.leftCols(rank);
  multiply(offsets, Op::plain, group.axes, Op::transposed, squares);
  squares = squares.cwiseAbs2();
  projected.squares.col(rank) =
      (offsets.rowwise().squaredNorm() - squares.rowwise().sum()).cwiseMax(0);
  for (Index i = 0; i < offsets.rows(); ++i) {
    projected.weights[i] = std::ranges::binary_search(group.rows, rows[i]) ? weights_[rows[i]] : 0;
  }
  return projected;
}

GroupModels::Fit GroupModels::evaluate(const Group& group, const Projected& projected,
                                       double shrinkage) const {
  const Index rank = group.axes.rows();
  const auto dimension = static_cast<double>(points_.cols());
  // The covariance is (scatter + sphere) / divisor.
  const double sphere = shrinkage / (1 - shrinkage) * group.scatter.sum() / dimension;
  const double divisor = group.mass / (1 - shrinkage);
  Vector spread = Vector::Constant(rank + 1, sphere);
  spread.head(rank) += group.scatter;
  const double log_volume = spread.head(rank).array().log().sum() +
                            (dimension - rank) * std::log(sphere) - dimension * std::log(divisor);

  Eigen::ArrayXf leverage = projected.squares * spread.cwiseInverse().cast<float>();
  // Leaving a member out moves the centre away from it, and takes one rank from the scatter
  // (Sherman and Morrison).
  const Eigen::ArrayXf weight = projected.weights;
  const Eigen::ArrayXf away = metric_ == Metric::euclidean
                                  ? (1 - weight / group.mass).inverse().eval()
                                  : Eigen::ArrayXf::Ones(weight.size());
  const Eigen::ArrayXf rest = (1 - weight * away * leverage).max(1e-6F);
  const Eigen::ArrayXf distance = (leverage * away.square() / rest * divisor).max(1e-20F);
  const Eigen::ArrayXf surprise =
      metric_ == Metric::euclidean ? distance : (distance.log() * dimension).eval();
  return {distance, std::log(group.share) - (log_volume + rest.log() + surprise) / 2};
}

VectorF GroupModels::residuals(int group, const std::vector<Index>& rows) const {
  return evaluate(groups_[group], project(groups_[group], rows), kHeavyShrinkage).distances;
}

GroupModels::Fit GroupModels::fit(int group, const std::vector<Index>& rows) const {
  Fit all{VectorF(rows.size()), VectorF(rows.size())};
  parallel_blocks(std::ssize(rows), kFitBlock, [&](Index first, Index count) {
    const std::vector<Index> block(rows.begin() + first, rows.begin() + first + count);
    const Fit part = evaluate(groups_[group], project(groups_[group], block), shrinkage_);
    all.distances.segment(first, count) = part.distances;
    all.log_likelihoods.segment(first, count) = part.log_likelihoods;
  });
  return all;
}

}  // namespace lnrsi

#include "cluster/subspace_rule.hpp"

#include <algorithm>
#include <cmath>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

/// In more dimensions, subspaces seldom come near each other.
constexpr Index kMostRuleDimensions = 64;
constexpr Index kExemplarsPerDimension = 2;
constexpr Index kRuleTrials = 1024;
/// Stands in for the noise of points that have none.
constexpr double kLeastVariance = 1e-6;

}  // namespace

SubspaceRule::SubspaceRule(const Model& model) {
  const auto members = group_members(places_among(model.labels, model.groups()));
  const Index d = model.exemplars.cols();
  require_memory(8.0 * d * d * (members.size() + 4), "the model's subspaces");
  whitening_.resize(d, d * std::ssize(members));
  priors_.resize(std::ssize(members));
  parallel_for(std::ssize(members), [&](Index group) {
    const Matrix rows = Points(model.exemplars).copy<double>(members[group]);
    const auto [values, vectors] =
        symmetric_eigen<double>(transposed_times(rows, rows) / rows.rows());
    const Vector gains = (values.array().max(0) + kLeastVariance).rsqrt();
    whitening_.middleCols(group * d, d) = (vectors.transpose() * gains.asDiagonal()).cast<float>();
    priors_[group] = static_cast<float>(gains.array().log().sum());
  });
}

// In plain loops, since vector sums would round by a row's address.
MatrixF SubspaceRule::probabilities(const MatrixF& points) const {
  const Index d = points.cols();
  const MatrixF white = map_tile(points, whitening_);
  MatrixF found(points.rows(), priors_.size());
  Vector logs(priors_.size());
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index group = 0; group < logs.size(); ++group) {
      double square = std::numeric_limits<double>::min();
      for (const double value : white.row(i).segment(group * d, d)) square += value * value;
      logs[group] = priors_[group] - static_cast<double>(d) / 2 * std::log(square);
    }
    logs = (logs.array() - logs.maxCoeff()).exp();
    found.row(i) = (logs / logs.sum()).cast<float>();
  }
  return found;
}

bool suits_subspace_rule(const Model& model, const Neighbourhoods& near, const Labels& labels) {
  const Index d = near.points.cols();
  if (near.metric != Metric::angular || d > kMostRuleDimensions || near.near.size() == 0)
    return false;
  const Labels groups = model.groups();
  const auto sizes = group_sizes(places_among(model.labels, groups), std::ssize(groups));
  if (std::ranges::min(sizes) < kExemplarsPerDimension * d) return false;
  // The nodes are in no order, so the first are a fair sample.
  const Index trials = std::min(kRuleTrials, near.size());
  Index lead = 0;
  for (Index i = 0; i < trials; ++i) {
    lead += labels[i] != kRejected && labels[near.near(i, 0)] != labels[i] ? 1 : 0;
  }
  if (lead == 0) return false;
  const MatrixF found = SubspaceRule(model).probabilities(near.points.topRows(trials));
  for (Index i = 0; i < trials; ++i) {
    Index best = 0;
    found.row(i).maxCoeff(&best);
    lead -= labels[i] != kRejected && groups[best] != labels[i] ? 2 : 0;
  }
  return lead > 0;
}

}  // namespace lnrsi

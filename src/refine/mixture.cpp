#include "refine/mixture.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// A member's say in its group's model falls beyond this multiple of the median distance.
constexpr float kFullSay = 3;
constexpr int kRobustRounds = 4;
constexpr float kSettledSay = 0.01F;

}  // namespace

Mixture::Mixture(const Surroundings& data, Labels start, int k)
    : data_(data),
      labels_(std::move(start)),
      k_(k),
      weights_(VectorF::Ones(data.points.rows())),
      distances_(weights_),
      log_likelihoods_(weights_) {
  refit();
}

bool Mixture::reassign() {
  std::vector<std::vector<Index>> contested(k_);
  for (Index i = 0; i < std::ssize(labels_); ++i) {
    if (labels_[i] == kRejected || !models_->has(labels_[i])) continue;
    for (const int j : data_.neighbours.row(i)) {
      const int other = labels_[j];
      if (other == labels_[i] || other == kRejected || !models_->has(other)) continue;
      if (contested[other].empty() || contested[other].back() != i) contested[other].push_back(i);
    }
  }
  std::vector<VectorF> offers(k_);
  parallel_for(k_, [&](Index g) { offers[g] = models_->fit(g, contested[g]).log_likelihoods; });
  Labels next = labels_;
  for (int g = 0; g < k_; ++g) {
    for (Index c = 0; c < offers[g].size(); ++c) {
      const Index i = contested[g][c];
      if (offers[g][c] <= log_likelihoods_[i]) continue;
      log_likelihoods_[i] = offers[g][c];
      next[i] = g;
    }
  }
  const auto is_empty = [](const auto& members) { return members.empty(); };
  if (next == labels_ || std::ranges::any_of(group_members(next, k_), is_empty)) return false;
  labels_ = std::move(next);
  return true;
}

void Mixture::refit() {
  models_.emplace(data_.points, data_.metric, labels_, k_, weights_);
  const auto members = group_members(labels_, k_);
  const VectorF before = weights_;
  parallel_for(k_, [&](Index g) {
    if (!models_->has(g)) return;
    const GroupModels::Fit fit = models_->fit(g, members[g]);
    const float full = kFullSay * median_of(fit.distances);
    for (Index m = 0; m < fit.distances.size(); ++m) {
      const Index i = members[g][m];
      const float say = std::min(1.0F, full / fit.distances[m]);
      log_likelihoods_[i] = fit.log_likelihoods[m];
      distances_[i] = fit.distances[m];
      weights_[i] = say * say;
    }
  });
  unsettled_ = (weights_ - before).cwiseAbs().mean();
}

const VectorF& Mixture::robust_distances() {
  for (int round = 0; round < kRobustRounds && unsettled_ > kSettledSay; ++round) refit();
  return distances_;
}

}  // namespace lnrsi

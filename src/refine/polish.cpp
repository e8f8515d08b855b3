#include "refine/polish.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "lnrsi/score.hpp"
#include "refine/group_models.hpp"
#include "runtime/job.hpp"
#include "spectral/kmeans.hpp"

namespace lnrsi {
namespace {

constexpr int kPolishRounds = 6;
/// Polishing may lengthen the boundary by this factor: the cut was fitted to it, and the truth
/// was not.
constexpr double kBoundaryAllowance = 1.2;
constexpr Index kBoundaryNeighbours = 10;

/// A member's say in its group's model falls beyond this multiple of the median distance.
constexpr float kFullSay = 3;
constexpr int kRobustRounds = 4;
constexpr Index kIsolationNeighbours = 5;
/// Spreads of the logarithm below this are rounding, or a grid's evenness.
constexpr float kLeastSpread = 0.15F;
constexpr Index kPolishBlock = 4096;

float median_value(VectorF values) {
  const auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The share of near neighbours that lie in different groups.
double boundary_share(const Surroundings& data, const Labels& labels) {
  const Index width = std::min(data.neighbours.cols(), kBoundaryNeighbours);
  Eigen::VectorXi apart(data.neighbours.rows());
  parallel_blocks(apart.size(), kPolishBlock, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      apart[i] = static_cast<int>(std::ranges::count_if(
          data.neighbours.row(i).head(width), [&](int j) { return labels[j] != labels[i]; }));
    }
  });
  return apart.cast<double>().mean() / static_cast<double>(width);
}

/// Groups with their models, refitted as points move and as outliers lose their say.
class Mixture {
 public:
  Mixture(const Surroundings& data, Labels start, int k)
      : labels(std::move(start)),
        data_(data),
        k_(k),
        weights_(VectorF::Ones(data.points.rows())),
        distances_(VectorF::Ones(data.points.rows())) {
    refit();
  }

  /// Returns whether any point moved.
  bool reassign() {
    std::vector<std::vector<Index>> contested(k_);
    for (Index i = 0; i < std::ssize(labels); ++i) {
      if (labels[i] == kRejected || !models_->has(labels[i])) continue;
      for (const int j : data_.neighbours.row(i)) {
        const int other = labels[j];
        if (other == labels[i] || other == kRejected || !models_->has(other)) continue;
        if (contested[other].empty() || contested[other].back() != i) contested[other].push_back(i);
      }
    }
    std::vector<VectorF> offers(k_);
    parallel_for(k_, [&](Index g) { offers[g] = models_->fit(g, contested[g]).log_likelihoods; });
    Labels next = labels;
    for (int g = 0; g < k_; ++g) {
      for (Index c = 0; c < offers[g].size(); ++c) {
        const Index i = contested[g][c];
        if (offers[g][c] <= own_[i]) continue;
        own_[i] = offers[g][c];
        next[i] = g;
      }
    }
    const auto is_empty = [](const auto& members) { return members.empty(); };
    if (next == labels || std::ranges::any_of(group_members(next, k_), is_empty)) return false;
    labels = std::move(next);
    return true;
  }

  /// Fits the models, then gives each point its say in the next fit.
  void refit() {
    models_.emplace(data_.points, data_.metric, labels, k_, weights_);
    const auto members = group_members(labels, k_);
    const VectorF before = weights_;
    own_.resize(weights_.size());
    parallel_for(k_, [&](Index g) {
      if (!models_->has(g)) return;
      const GroupModels::Fit fit = models_->fit(g, members[g]);
      own_(members[g]) = fit.log_likelihoods;
      distances_(members[g]) = fit.distances;
      const float full = kFullSay * median_value(fit.distances);
      weights_(members[g]) = (full / fit.distances.array()).min(1).square();
    });
    unsettled_ = (weights_ - before).cwiseAbs().mean();
  }

  /// Each point's distance from its group's model, once outliers have no say in it.
  const VectorF& robust_distances() {
    for (int round = 0; round < kRobustRounds && unsettled_ > 0.005F; ++round) refit();
    return distances_;
  }

  [[nodiscard]] bool is_round() const { return models_->is_round(); }
  [[nodiscard]] double log_likelihood() const { return models_->log_likelihood(); }

  Labels labels;

 private:
  const Surroundings& data_;
  int k_;
  VectorF weights_;
  VectorF distances_;
  VectorF own_;
  float unsettled_ = 0;
  std::optional<GroupModels> models_;
};

/// Reassigns until nothing moves. Returns false as soon as the boundary is too long.
bool settle(Mixture& mixture, const Surroundings& data, double longest_boundary) {
  for (int round = 0; round < kPolishRounds && mixture.reassign(); ++round) {
    if (boundary_share(data, mixture.labels) > longest_boundary) return false;
    mixture.refit();
  }
  return true;
}

/// The mean squared distance to the nearest few neighbours.
VectorF isolation(const Surroundings& data) {
  const Index width = std::min(data.neighbours.cols(), kIsolationNeighbours);
  VectorF mean = VectorF::Zero(data.points.rows());
  parallel_blocks(mean.size(), kPolishBlock, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      const auto point = data.points.row(i);
      for (const int j : data.neighbours.row(i).head(width)) {
        const auto other = data.points.row(j);
        const float sign = data.metric == Metric::angular && point.dot(other) < 0 ? -1 : 1;
        mean[i] += (point - sign * other).squaredNorm() / static_cast<float>(width);
      }
    }
  });
  return mean;
}

VectorF robust_scores(const VectorF& squared_distances) {
  constexpr float kDeviationsPerMedian = 1.4826F;
  const VectorF logs = squared_distances.array().max(1e-12F).log() / 2;
  const VectorF offsets = logs.array() - median_value(logs);
  return offsets / std::max(kLeastSpread, kDeviationsPerMedian * median_value(offsets.cwiseAbs()));
}

VectorF outlier_scores_of(Mixture& mixture, const Surroundings& data, int k) {
  const VectorF& from_model = mixture.robust_distances();
  const VectorF from_neighbours = isolation(data);
  VectorF scores = VectorF::Zero(from_model.size());
  const auto members = group_members(mixture.labels, k);
  parallel_for(k, [&](Index g) {
    if (members[g].empty()) return;
    scores(members[g]) =
        robust_scores(from_model(members[g])).cwiseMax(robust_scores(from_neighbours(members[g])));
  });
  return scores;
}

}  // namespace

Polished polish_groups(const Surroundings& data, const Labels& labels, int k, std::uint64_t seed) {
  const double boundary = boundary_share(data, labels);
  const double longest = kBoundaryAllowance * boundary;
  const Mixture start(data, labels, k);
  std::optional<Mixture> best(start);
  if (boundary > 0 && !settle(*best, data, longest)) best.emplace(start);
  // k-means finds round blobs through more noise than any neighbour graph does.
  if (data.metric == Metric::euclidean && boundary > 0 && start.is_round()) {
    const Labels centred = kmeans(data.points, k, {.seed = seed}).labels;
    if (boundary_share(data, centred) <= longest) {
      Mixture other(data, centred, k);
      if (settle(other, data, longest) && other.log_likelihood() > best->log_likelihood()) {
        best.emplace(other);
      }
    }
  }
  const VectorF scores = outlier_scores_of(*best, data, k);
  const auto moved = std::lround(score(best->labels, labels).error * std::ssize(labels));
  return {best->labels, moved, scores};
}

VectorF score_outliers(const Surroundings& data, const Labels& labels, int k) {
  Mixture mixture(data, labels, k);
  return outlier_scores_of(mixture, data, k);
}

}  // namespace lnrsi

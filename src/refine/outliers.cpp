#include "refine/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/pages.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

constexpr Index kIsolationNeighbours = 3;
/// Spreads of the logarithm below this are rounding, or a grid's evenness.
constexpr float kLeastLogSpread = 0.15F;
constexpr Index kIsolationBlock = 4096;

/// The summed squared distances to the nearest few neighbours.
VectorF isolation(const Surroundings& data) {
  const Index width = std::min(data.neighbours.cols(), kIsolationNeighbours);
  VectorF sums = VectorF::Zero(data.points.rows());
  parallel_each(sums.size(), kIsolationBlock, [&](Index i) {
    const auto point = data.points.row(i);
    for (Index j = 0; j < width; ++j) {
      prefetch_row(data.points, data.neighbours(std::min(i + 2, sums.size() - 1), j));
      sums[i] += squared_distance(point, data.points.row(data.neighbours(i, j)), data.metric);
    }
  });
  return sums;
}

/// The logarithms of some distances, with their median and their robust standard deviation.
struct LogDistances {
  explicit LogDistances(const VectorF& distances)
      : logs(distances.array().max(1e-6F).min(1e15F).log()), median(median_of(logs)) {
    constexpr float kDeviationsPerMedian = 1.4826F;
    spread = std::max(kLeastLogSpread,
                      kDeviationsPerMedian * median_of(VectorF((logs.array() - median).abs())));
  }

  VectorF logs;
  float median;
  float spread;
};

/// Each point's distance, in deviations of its group's logarithms. Subspaces share their noise, so
/// there a group whose middle is far out among all points is mostly outliers, and no standard.
VectorF robust_log_scores(const VectorF& squared_distances,
                          const std::vector<std::vector<Index>>& members, Metric metric) {
  std::vector<std::optional<LogDistances>> groups(members.size());
  parallel_for(std::ssize(members), [&](Index g) {
    if (!members[g].empty()) groups[g].emplace(squared_distances(members[g]).cwiseSqrt());
  });
  std::vector<const LogDistances*> found;
  for (const auto& group : groups) {
    if (group) found.push_back(&*group);
  }
  VectorF scores = VectorF::Zero(squared_distances.size());
  if (found.empty()) return scores;
  std::ranges::sort(found, {}, &LogDistances::median);
  const LogDistances& usual = *found[(found.size() - 1) / 2];
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (!groups[g]) continue;
    const LogDistances& own = *groups[g];
    const bool has_core = own.logs.minCoeff() < usual.median;
    const bool swamped = metric == Metric::angular && has_core &&
                         own.median > usual.median + kOutlierScore * usual.spread;
    const LogDistances& standard = swamped ? usual : own;
    scores(members[g]) = (own.logs.array() - standard.median) / standard.spread;
  }
  return scores;
}

Labels nearest_subspaces(const GroupModels& models, Labels labels, const VectorF& scores, int k) {
  std::vector<Index> strays;
  for (Index i = 0; i < scores.size(); ++i) {
    if (scores[i] > kOutlierScore && models.has(labels[i])) strays.push_back(i);
  }
  parallel_blocks(std::ssize(strays), kIsolationBlock, [&](Index first, Index count) {
    const std::vector<Index> rows(strays.begin() + first, strays.begin() + first + count);
    VectorF nearest = VectorF::Constant(count, std::numeric_limits<float>::infinity());
    for (int group = 0; group < k; ++group) {
      if (!models.has(group)) continue;
      const VectorF residuals = models.residuals(group, rows);
      for (Index m = 0; m < count; ++m) {
        if (residuals[m] < nearest[m]) labels[rows[m]] = group;
      }
      nearest = nearest.cwiseMin(residuals);
    }
  });
  return labels;
}

}  // namespace

float outlier_distance(const VectorF& distances) {
  const LogDistances usual(distances);
  return std::exp(std::min(usual.median + kOutlierScore * usual.spread, 80.0F));
}

Outliers find_outliers(const Surroundings& data, const Labels& labels, int k) {
  Mixture mixture(data, labels, k);
  const VectorF& from_model = mixture.robust_distances();
  const VectorF from_neighbours = isolation(data);
  const auto members = group_members(labels, k);
  const VectorF scores = robust_log_scores(from_model, members, data.metric)
                             .cwiseMax(robust_log_scores(from_neighbours, members, data.metric));
  if (data.metric == Metric::euclidean) return {scores, labels};
  // A model that is fitted mostly to outliers would draw all of them.
  const auto is_stray = [&](Index i) { return scores[i] > kOutlierScore; };
  const auto is_swamped = [&](const auto& group) {
    return 4 * std::ranges::count_if(group, is_stray) > std::ssize(group);
  };
  if (std::ranges::none_of(members, is_swamped))
    return {scores, nearest_subspaces(mixture.models(), labels, scores, k)};
  Labels sound = labels;
  for (Index i = 0; i < scores.size(); ++i) sound[i] = is_stray(i) ? kRejected : labels[i];
  return {scores,
          nearest_subspaces(Mixture(data, std::move(sound), k).models(), labels, scores, k)};
}

}  // namespace lnrsi

#include "cluster/exemplars.hpp"

#include <algorithm>
#include <cmath>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "linalg/quantile.hpp"
#include "lnrsi/score.hpp"
#include "refine/outliers.hpp"

namespace lnrsi {
namespace {

constexpr Index kMostKeptPoints = 20000;
/// Each stands for three points, so fewer do as well.
constexpr Index kMostAverages = 12000;
constexpr Index kLeastExemplarsPerGroup = 200;
constexpr Index kReachSample = 500;
constexpr Index kExemplarBlock = 256;
/// An average keeps this share of its farthest member's distance from each of the nearest points.
constexpr float kClearance = 0.1F;
constexpr Index kClearedNeighbours = 8;
constexpr int kMostNudges = 3;

using Members = std::vector<Index>;

/// No node is in two exemplars, or it could be solved for.
void add_neighbour_sets(const RowMatrix<int>& near, const Labels& labels, const Members& group,
                        Index quota, std::vector<int>& exemplar_of, std::vector<Members>& sets) {
  const auto first = static_cast<Index>(sets.size());
  const auto is_free = [&](int node) { return exemplar_of[node] < 0; };
  const auto add = [&](Members set) {
    for (const Index node : set) exemplar_of[node] = static_cast<int>(sets.size());
    sets.push_back(std::move(set));
  };
  for (const Index node : group) {
    if (std::ssize(sets) - first == quota) return;
    if (!is_free(static_cast<int>(node))) continue;
    Members set{node};
    for (const int other : near.row(node)) {
      if (labels[other] == labels[node] && is_free(other) && std::ranges::count(set, other) == 0)
        set.push_back(other);
      if (std::ssize(set) == kLeastMembers) break;
    }
    if (std::ssize(set) == kLeastMembers) add(std::move(set));
  }
  Members strays;
  for (const Index node : group) {
    if (!is_free(static_cast<int>(node))) continue;
    const auto row = near.row(node);
    const auto host = std::ranges::find_if(
        row, [&](int other) { return labels[other] == labels[node] && !is_free(other); });
    (host == row.end() ? strays : sets[exemplar_of[*host]]).push_back(node);
  }
  if (std::ssize(sets) == first) add(std::move(strays));
}

Eigen::RowVectorXf mean_of(const Neighbourhoods& near, const Members& set) {
  const bool angular = near.metric == Metric::angular;
  Eigen::RowVectorXf sum = Eigen::RowVectorXf::Zero(near.points.cols());
  for (const Index node : set) {
    sum += (angular && sum.dot(near.points.row(node)) < 0 ? -1.0F : 1.0F) * near.points.row(node);
  }
  return sum / (angular ? sum.norm() : static_cast<float>(set.size()));
}

/// The mean of evenly spaced points is one of them. The farthest member then counts once more.
Eigen::RowVectorXf average_apart(const Neighbourhoods& near, Members set) {
  Eigen::RowVectorXf mean = mean_of(near, set);
  if (std::ssize(set) < kLeastMembers) return mean;
  const auto square_to = [&](Index node) {
    return squared_distance(mean, near.points.row(node), near.metric);
  };
  const auto neighbours =
      near.near.row(set[0]).head(std::min(kClearedNeighbours, near.near.cols()));
  Members nearby = set;
  nearby.insert(nearby.end(), neighbours.begin(), neighbours.end());
  const Index farthest = std::ranges::max(set, {}, square_to);
  const float least = kClearance * kClearance * square_to(farthest);
  const auto is_near = [&](Index node) { return square_to(node) < least; };
  for (int nudge = 0; nudge < kMostNudges && std::ranges::any_of(nearby, is_near); ++nudge) {
    set.push_back(farthest);
    mean = mean_of(near, set);
  }
  return mean;
}

/// How many distinct points each set averages. By angle, those on one line share a node, and its
/// direction is their average.
std::vector<int> count_members(const Neighbourhoods& near, const std::vector<Members>& sets) {
  const std::vector<Index> in_node = group_sizes(near.nodes.of_point, near.size());
  std::vector<int> members(std::max<std::size_t>(1, sets.size()));
  for (std::size_t e = 0; e < sets.size(); ++e) {
    const bool by_lines = near.metric == Metric::angular && std::ssize(sets[e]) < kLeastMembers;
    for (const Index node : sets[e])
      members[e] += by_lines ? std::min<int>(in_node[node], near.counts[node]) : 1;
  }
  return members;
}

/// How far a group's own points lie from an exemplar that they are no part of, at the most.
VectorF reach_of(const Model& model, const Neighbourhoods& near, const Labels& labels,
                 std::uint64_t seed) {
  const NeighbourIndex index(model.exemplars, near.metric, seed);
  const Labels groups = model.groups();
  const Labels places = places_among(model.labels, groups);
  auto members = group_members(places_among(labels, groups), std::ssize(groups));
  const int count = static_cast<int>(std::min<Index>(2, model.exemplars.rows()));
  VectorF limits(std::ssize(groups));
  for (Index group = 0; group < limits.size(); ++group) {
    Members& rows = members[group];
    rows.resize(std::min(kReachSample, std::ssize(rows)));
    const Neighbours found = index.of_queries(Points(near.points).copy<float>(rows), count);
    limits[group] = outlier_distance(found.distances.rightCols(1));
  }
  return limits(places);
}

}  // namespace

Model pick_exemplars(const Neighbourhoods& near, const Labels& labels, const VectorF& confidence,
                     const ClusterOptions& options) {
  const Index most = options.keep_points ? kMostKeptPoints : kMostAverages;
  std::vector<Members> sets;
  std::vector<int> exemplar_of(labels.size(), -1);
  for (const Members& group : group_members(renumber(labels))) {
    // The nodes are in no order, so the first are a fair sample.
    const Index quota = std::max(kLeastExemplarsPerGroup, std::ssize(group) * most / near.size());
    if (!options.keep_points)
      add_neighbour_sets(near.near, labels, group, quota, exemplar_of, sets);
    for (Index m = 0; options.keep_points && m < std::min(quota, std::ssize(group)); ++m)
      sets.push_back({group[m]});
  }
  const Index count = std::ssize(sets);
  Model model{.exemplars = MatrixF::Zero(std::max<Index>(1, count), near.points.cols()),
              .labels = Labels(std::max<Index>(1, count)),
              .members = options.keep_points ? std::vector<int>() : count_members(near, sets),
              .confidence = VectorF::Zero(std::max<Index>(1, count)),
              .columns = options.columns};
  parallel_each(count, kExemplarBlock, [&](Index e) {
    model.exemplars.row(e) = average_apart(near, sets[e]);
    model.confidence[e] = confidence(sets[e]).mean();
    model.labels[e] = labels[sets[e][0]];
  });
  model.confidence = model.confidence.cwiseMin(1);
  if (options.outliers && count > 0) model.reach = reach_of(model, near, labels, options.seed);
  return model;
}

}  // namespace lnrsi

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

constexpr Index kMostExemplars = 20000;
constexpr Index kLeastExemplarsPerGroup = 200;
constexpr Index kReachSample = 500;
constexpr Index kExemplarBlock = 256;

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

/// How far a group's own points lie from an exemplar that they are no part of, at the most.
VectorF reach_of(const Model& model, const Neighbourhoods& near, const Labels& labels,
                 std::uint64_t seed) {
  const NeighbourIndex index(model.exemplars, near.metric, seed);
  const Labels groups = model.groups();
  VectorF reach(model.exemplars.rows());
  for (const int group : groups) {
    Members rows;
    for (Index i = 0; i < near.size() && std::ssize(rows) < kReachSample; ++i) {
      if (labels[i] == group) rows.push_back(i);
    }
    const MatrixF distances = index
                                  .of_queries(Points(near.points).copy<float>(rows),
                                              static_cast<int>(std::min<Index>(2, reach.size())))
                                  .distances;
    const float limit = outlier_distance(distances.rightCols(1));
    for (Index e = 0; e < reach.size(); ++e) {
      if (model.labels[e] == group) reach[e] = limit;
    }
  }
  return reach;
}

}  // namespace

Model pick_exemplars(const Neighbourhoods& near, const Labels& labels, const VectorF& confidence,
                     const ClusterOptions& options) {
  std::vector<Members> sets;
  std::vector<int> exemplar_of(labels.size(), -1);
  for (const Members& group : group_members(renumber(labels))) {
    // The nodes are in no order, so the first are a fair sample.
    const Index quota =
        std::max(kLeastExemplarsPerGroup, std::ssize(group) * kMostExemplars / near.size());
    if (!options.keep_points)
      add_neighbour_sets(near.near, labels, group, quota, exemplar_of, sets);
    for (Index m = 0; options.keep_points && m < std::min(quota, std::ssize(group)); ++m)
      sets.push_back({group[m]});
  }
  const Index count = std::ssize(sets);
  Model model{.exemplars = MatrixF::Zero(std::max<Index>(1, count), near.points.cols()),
              .labels = Labels(std::max<Index>(1, count)),
              .members = std::vector<int>(options.keep_points ? 0 : std::max<Index>(1, count)),
              .confidence = VectorF::Zero(std::max<Index>(1, count)),
              .columns = options.columns};
  parallel_each(count, kExemplarBlock, [&](Index e) {
    auto mean = model.exemplars.row(e);
    for (const Index node : sets[e]) {
      const bool opposite = near.metric == Metric::angular && mean.dot(near.points.row(node)) < 0;
      mean += (opposite ? -1.0F : 1.0F) * near.points.row(node);
      model.confidence[e] += confidence[node] / static_cast<float>(sets[e].size());
    }
    mean /= near.metric == Metric::angular ? mean.norm() : static_cast<float>(sets[e].size());
    model.labels[e] = labels[sets[e][0]];
    if (!options.keep_points) model.members[e] = static_cast<int>(sets[e].size());
  });
  model.confidence = model.confidence.cwiseMin(1);
  if (options.outliers && count > 0) model.reach = reach_of(model, near, labels, options.seed);
  return model;
}

}  // namespace lnrsi

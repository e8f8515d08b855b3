#include "graphs/neighbourhoods.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/pages.hpp"
#include "features/distinct.hpp"
#include "features/row_keys.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// The resolution is this share of the median distance to this neighbour.
constexpr float kResolution = 0.03F;
constexpr Index kResolutionRank = 19;
/// Near copies are merged once this share of the points has two of them.
constexpr double kCrowdedShare = 0.005;
/// With fewer clumps than this, each may well be a group.
constexpr Index kLeastClumps = 100;
constexpr Index kNodeBlock = 4096;

}  // namespace

Nodes Nodes::from(std::vector<int> of_point, Index count) {
  Nodes nodes{std::move(of_point), std::vector<Index>(count)};
  for (Index i = std::ssize(nodes.of_point) - 1; i >= 0; --i) {
    if (nodes.of_point[i] != kRejected) nodes.first[nodes.of_point[i]] = i;
  }
  return nodes;
}

Nodes Nodes::one_each(Index count) {
  Nodes nodes{std::vector<int>(count), std::vector<Index>(count)};
  std::iota(nodes.of_point.begin(), nodes.of_point.end(), 0);
  std::iota(nodes.first.begin(), nodes.first.end(), 0);
  return nodes;
}

Labels Nodes::spread(const Labels& labels) const { return relabelled(of_point, labels); }

Nodes distinct_nodes(const Points& points, Metric metric, bool directions, std::uint64_t seed,
                     std::vector<Index>& representatives) {
  const Distinct distinct = find_distinct(points, metric, directions);
  std::vector<int> node(points.rows(), kRejected);
  representatives.clear();
  for (const Index row : key_order(row_keys(points, seed))) {
    const int original = distinct.has_all() ? static_cast<int>(row) : distinct.original[row];
    if (original == kRejected || (!distinct.has_all() && node[original] != kRejected)) continue;
    node[original] = static_cast<int>(representatives.size());
    representatives.push_back(row);
  }
  if (distinct.has_all()) return {std::move(node), representatives};
  return Nodes::from(relabelled(distinct.original, node), std::ssize(representatives));
}

Neighbourhoods::Neighbourhoods(const ConstRef<float>& coordinates, const Space& space,
                               std::uint64_t seed)
    : metric(space.metric) {
  std::vector<Index> representatives;
  nodes = distinct_nodes(coordinates, metric, space.directions, seed, representatives);
  points = Points(coordinates).copy<float>(representatives);
  counts.setZero(size());
  for (const int node : nodes.of_point) {
    if (node != kRejected) ++counts[node];
  }
}

int Neighbourhoods::possible(int wanted) const {
  return static_cast<int>(std::clamp<Index>(size() - 1, 0, wanted));
}

void Neighbourhoods::search(int neighbours, std::uint64_t seed) {
  const int count = possible(neighbours);
  near = count == 0 ? RowMatrix<int>(size(), 0)
                    : NeighbourIndex(points, metric, seed).of_rows(0, size(), count).indices;
}

float Neighbourhoods::distance_to(Index node, Index rank) const {
  return std::sqrt(squared_distance(points.row(node), points.row(near(node, rank)), metric));
}

float Neighbourhoods::resolution() const {
  if (near.cols() == 0) return 0;
  VectorF distances(size());
  for (Index i = 0; i < size(); ++i)
    distances[i] = distance_to(i, std::min(kResolutionRank, near.cols() - 1));
  return kResolution * median_of(distances);
}

void Neighbourhoods::merge_near_copies(float resolution, std::uint64_t seed) {
  while (near.cols() >= 2) {
    // The nodes are in no order, so the first few thousand are a fair sample.
    const Index looked_at = std::min(size(), 2 * kNodeBlock);
    Index crowded = 0;
    for (Index i = 0; i < looked_at; ++i) crowded += distance_to(i, 1) < resolution ? 1 : 0;
    if (crowded <= kCrowdedShare * looked_at) return;

    std::vector<int> leader(size());
    parallel_each(size(), kNodeBlock, [&](Index i) {
      leader[i] = static_cast<int>(i);
      for (Index j = 0; j < near.cols() && distance_to(i, j) < resolution; ++j) {
        leader[i] = std::min(leader[i], near(i, j));
      }
    });
    std::vector<Index> kept;
    for (Index i = 0; i < size(); ++i) {
      if (leader[i] == i) kept.push_back(i);
      leader[i] = leader[i] == i ? static_cast<int>(kept.size()) - 1 : leader[leader[i]];
    }
    if (std::ssize(kept) < kLeastClumps) return;
    nodes = Nodes::from(nodes.spread(leader), std::ssize(kept));
    points = Points(points).copy<float>(kept);
    counts = counts(kept).eval();
    solved.reset();
    search(static_cast<int>(near.cols()), seed);
  }
}

}  // namespace lnrsi

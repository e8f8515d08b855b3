#include "report/graph_map.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <numbers>
#include <queue>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "base/spread.hpp"
#include "cluster/anchor.hpp"
#include "cluster/ready_graph.hpp"
#include "cuts/communities.hpp"
#include "cuts/spectral/components.hpp"
#include "features/row_keys.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"
#include "report/forces.hpp"

namespace lnrsi::report {
namespace {

constexpr Index kLinksKept = 16;
/// Each coarser graph has about this many times fewer nodes, down to about so many.
constexpr Index kCoarsening = 3;
constexpr Index kCoarsestNodes = 12;
/// How far from their seed the nodes of a cell start.
constexpr float kSeedScatter = 0.05F;
/// The radius that the copies of one point would fill if they were all the points, against the
/// map's own.
constexpr double kCopiesRadius = 0.4;

/// Each node's strongest edges to others as shares of 1, averaged with those that lead back.
Graph strongest_links(const Graph& graph) {
  RowMatrix<int> others = RowMatrix<int>::Zero(graph.rows(), kLinksKept);
  MatrixF shares = MatrixF::Zero(graph.rows(), kLinksKept);
  parallel_each(graph.rows(), kGraphBlock, [&](Index i) {
    std::vector<std::pair<float, int>> edges;
    for (Graph::InnerIterator edge(graph, i); edge; ++edge) {
      if (edge.index() != i && edge.value() > 0) edges.emplace_back(edge.value(), edge.index());
    }
    // Among equal weights each node picks differently, or a few would become hubs.
    const auto rank = [&](const auto& edge) {
      return std::pair(edge.first, scrambled(i * graph.rows() + edge.second));
    };
    const Index kept = std::min(kLinksKept, std::ssize(edges));
    std::ranges::partial_sort(edges, edges.begin() + kept, std::greater(), rank);
    for (Index j = 0; j < kept; ++j) {
      others(i, j) = edges[j].second;
      shares(i, j) = edges[j].first / edges[0].first;
    }
    if (kept > 0) shares.row(i) /= shares.row(i).sum();
  });
  return symmetrised(graph_from_rows(others, shares));
}

/// `count` of the linked nodes, evenly spaced, and then one of each component that has none yet,
/// the largest first.
std::vector<int> spaced_nodes(const Components& components, Index count) {
  std::vector<int> linked = components.order;
  std::ranges::sort(linked);
  std::vector<int> nodes = picked(linked, spread_indices(std::ssize(linked) - 1, count));
  std::vector<int> missed(components.count);
  for (const int node : linked) missed[components.labels[node]] = node;
  for (const int node : nodes) missed[components.labels[node]] = kRejected;
  std::ranges::remove_copy(missed, std::back_inserter(nodes), kRejected);
  return nodes;
}

/// For each node, the place of its nearest seed, or kRejected if it has no path to any. An edge is
/// the longer, the less of its node's weight it has.
Labels nearest_seeds(const Graph& graph, const std::vector<int>& seeds) {
  Labels cells(graph.rows(), kRejected);
  std::vector<float> distances(graph.rows(), std::numeric_limits<float>::infinity());
  using Visit = std::pair<float, int>;
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> queue;
  for (int cell = 0; const int seed : seeds) {
    cells[seed] = cell++;
    queue.emplace(distances[seed] = 0, seed);
  }
  while (!queue.empty()) {
    const auto [distance, node] = queue.top();
    queue.pop();
    if (distance > distances[node]) continue;
    const float degree = graph.row(node).sum();
    for (Graph::InnerIterator edge(graph, node); edge; ++edge) {
      const float further = distance + std::min(1e9F, degree / edge.value());
      if (further >= distances[edge.index()] || edge.value() == 0) continue;
      cells[edge.index()] = cells[node];
      queue.emplace(distances[edge.index()] = further, edge.index());
    }
  }
  return cells;
}

/// Starts from the layout of a coarser graph, which settles the shape at large.
Plane lay_out(const Graph& graph) {
  const Graph links = strongest_links(graph);
  const Index n = links.rows();
  Plane positions = Random(n).normal_matrix(2, n).cast<float>();
  const Components components = connected_components(links);
  const Index linked = std::ssize(components.order);
  std::vector<int> seeds = spaced_nodes(components, std::max<Index>(1, linked / kCoarsening));
  if (linked > kCoarsestNodes) {
    for (int node = 0; node < n; ++node) {
      if (components.labels[node] == kRejected) seeds.push_back(node);
    }
    const Labels cells = nearest_seeds(links, seeds);
    const Plane coarse = lay_out(contracted(links, cells, static_cast<int>(seeds.size())));
    positions = coarse(Eigen::all, cells) + kSeedScatter * positions;
  }
  settle(links, positions);
  return positions;
}

/// Centred, with the longer axis along x.
Matrix laid_flat(const Plane& plane) {
  Matrix positions = plane.matrix().transpose().cast<double>();
  positions.rowwise() -= positions.colwise().mean().eval();
  const Vector x = positions.col(0);
  const Vector y = positions.col(1);
  const double angle = std::atan2(2 * x.dot(y), x.squaredNorm() - y.squaredNorm()) / 2;
  positions << std::cos(angle) * x + std::sin(angle) * y, std::cos(angle) * y - std::sin(angle) * x;
  return positions;
}

/// The position of each listed cell. Those listed again wind about the first, as a sunflower does.
Matrix wound_about(const Matrix& centres, const Labels& cells) {
  const double radius = std::max(1.0, centres.rowwise().norm().mean());
  const double spacing = kCopiesRadius * radius / std::sqrt(cells.size());
  Matrix positions = centres(cells, Eigen::all);
  std::vector<int> earlier(centres.rows());
  for (Index i = 0; i < positions.rows(); ++i) {
    const int turn = earlier[cells[i]]++;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * turn;
    positions(i, 0) += spacing * std::sqrt(turn) * std::cos(angle);
    positions(i, 1) += spacing * std::sqrt(turn) * std::sin(angle);
  }
  return positions;
}

}  // namespace

// Each shown point stands for the cell of those nearest to it, so the edges of all points count.
GraphMap map_graph(const Graph& affinity, Index most) {
  if (affinity.nonZeros() == 0) return {};
  const Nodes nodes = nodes_by_structure(affinity, 0);
  const Graph graph =
      renumbered(affinity, {nodes.of_point.begin(), nodes.of_point.end()}, affinity.rows());
  std::vector<int> shown = spaced_nodes(connected_components(graph), most);
  if (shown.empty()) return {};
  shown.resize(std::min(std::ssize(shown), most + most / 5));
  Labels anchors = shown;
  for (int& node : anchors) node = anchor_of(graph, node);
  const std::vector<int> seeds = labels_in_use(anchors);
  const Graph between =
      contracted(graph, nearest_seeds(graph, seeds), static_cast<int>(seeds.size()));
  return {picked(nodes.first, shown),
          wound_about(laid_flat(lay_out(between)), places_among(anchors, seeds))};
}

}  // namespace lnrsi::report

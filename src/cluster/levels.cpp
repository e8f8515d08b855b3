#include <algorithm>
#include <cmath>
#include <map>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cluster/ready_graph.hpp"
#include "cuts/communities.hpp"
#include "cuts/spectral/islands.hpp"
#include "features/row_keys.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/grouping.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

constexpr int kLevelsEachWay = 2;
/// Two levels differ by at least this factor in their number of groups.
constexpr double kLevelSpacing = 1.3;
constexpr double kFinestResolution = 2;

/// Of the tree's levels from `fewest` to `most` groups, adds those where its linkage falls most.
void add_sharpest(const Tree& tree, int fewest, int most, std::map<int, Labels>& levels) {
  std::vector<int> counts;
  for (int k = fewest; k <= most; ++k) counts.push_back(k);
  std::ranges::stable_sort(counts, std::greater(), [&](int k) { return tree.fall_at(k); });
  int added = 0;
  for (const int k : counts) {
    const auto is_near = [&](const auto& level) { return std::abs(std::log(1.0 * k / level.first)) < std::log(kLevelSpacing); };
    if (std::ranges::any_of(levels, is_near) && tree.strength_below(k) > 0) continue;
    levels[k] = tree.level(k);
    if (++added == kLevelsEachWay) return;
  }
}

/// Each group's communities, merged within it.
void add_finer(const Graph& graph, const Labels& labels, int k, std::map<int, Labels>& levels) {
  const Graph within = assemble_graph(graph.rows(), graph.cols(), [&](Index i, const auto& emit) {
    for (Graph::InnerIterator edge(graph, i); edge && labels[i] != kRejected; ++edge) {
      if (labels[edge.index()] == labels[i]) emit(edge.index(), edge.value());
    }
  });
  Labels parts = find_communities(within, kFinestResolution, 0);
  // Scraps that no edge joins to the rest of their group go with its largest part.
  const Labels scraps = without_islands(parts, std::max(1, count_groups(parts)));
  const std::vector<Index> sizes = group_sizes(scraps, count_groups(scraps));
  Labels largest(k, kRejected);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (scraps[i] == kRejected) continue;
    int& best = largest[labels[i]];
    if (best == kRejected || sizes[scraps[i]] > sizes[best]) best = scraps[i];
  }
  for (int next = static_cast<int>(sizes.size()); int& best : largest) best = best == kRejected ? next++ : best;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    parts[i] = scraps[i] != kRejected || labels[i] == kRejected ? scraps[i] : largest[labels[i]];
  }
  const Tree tree(within, std::move(parts), Linkage::average);
  add_sharpest(tree, std::max(k + 1, tree.fewest_groups()), tree.most_groups(), levels);
}

void add_coarser(const Graph& graph, const Labels& labels, const MatrixF& centres, int k,
                 std::map<int, Labels>& levels) {
  const Tree tree(graph, labels, Linkage::average);
  add_sharpest(tree, std::max(2, tree.fewest_groups()), k - 1, levels);
  const int apart = tree.fewest_groups();
  if (apart < 3 || centres.rows() != k) return;
  // No edge is left to merge by, so nearness does.
  const Labels pieces = tree.level(apart);
  Labels piece_of(k);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] != kRejected) piece_of[labels[i]] = pieces[i];
  }
  MatrixF squares = -2 * times_transposed(centres, centres);
  squares.colwise() += centres.rowwise().squaredNorm();
  squares.rowwise() += centres.rowwise().squaredNorm().transpose();
  const float least = 1e-6F * squares.maxCoeff() + 1e-30F;
  MatrixF nearness = squares.cwiseMax(least).cwiseInverse() * least;
  const Tree far(graph_from_dense(nearness), piece_of, Linkage::nearness);
  std::map<int, Labels> far_levels{{apart, {}}};
  add_sharpest(far, 2, apart - 1, far_levels);
  for (const auto& [count, level] : far_levels) {
    if (count < apart) levels[count] = relabelled(labels, level);
  }
}

}  // namespace

std::vector<Labels> group_levels(const Grouping& grouping, const Execution& execution) {
  const Job job(execution);
  const Index n = std::ssize(grouping.labels);
  if (grouping.affinity.rows() != n || grouping.affinity.cols() != n || n == 0) {
    throw InputError("the levels need a grouping with its affinity; set keep_graphs");
  }
  const Nodes nodes = nodes_by_structure(grouping.affinity, 0);
  const Graph graph = renumbered(grouping.affinity, {nodes.of_point.begin(), nodes.of_point.end()}, n);
  const Labels used = labels_in_use(grouping.labels);
  const Labels labels = picked(places_among(grouping.labels, used), nodes.first);
  const int k = static_cast<int>(used.size());
  if (k == 0) return {grouping.labels};
  std::map<int, Labels> levels{{k, {}}};
  add_coarser(graph, labels, grouping.centres, k, levels);
  add_finer(graph, labels, k, levels);
  std::vector<Labels> nested;
  nested.reserve(levels.size());
  for (const auto& [count, level] : levels) nested.push_back(count == k ? grouping.labels : renumber(nodes.spread(level)));
  return nested;
}

}  // namespace lnrsi

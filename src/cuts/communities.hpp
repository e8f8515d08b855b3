#pragma once

#include <cstdint>

#include "lnrsi/types.hpp"

// Groups that have more weight within them than chance would give (modularity; Newman, 2006). The
// graphs are symmetric, with nodes in no particular order. A node labelled kRejected takes no part.
namespace lnrsi {

/// The graph between `count` groups, whose diagonal holds the weight within each.
[[nodiscard]] Graph contracted(const Graph& graph, const Labels& labels, int count);

/// Louvain's method (Blondel and others, 2008), refined at each level on the way back. A higher
/// resolution gives more communities. A node with no edge gets kRejected.
[[nodiscard]] Labels find_communities(const Graph& graph, double resolution, std::uint64_t seed);

/// The same, at a resolution that gives at least `count` of them if the graph has that many nodes.
[[nodiscard]] Labels enough_communities(const Graph& graph, int count, std::uint64_t seed);

/// Moves single nodes between the groups while that raises the modularity. No group empties.
void polish_communities(const Graph& graph, Labels& labels);

/// How a labelling divides a graph's weight. Of a large graph, some rows are measured.
struct Division {
  double leaving = 0;    ///< The share of the weight that lies between groups.
  double by_chance = 0;  ///< The share that would, were the edges drawn at random.
};
[[nodiscard]] Division division_of(const Graph& graph, const Labels& labels);

}  // namespace lnrsi

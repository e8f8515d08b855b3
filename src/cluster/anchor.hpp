#pragma once

#include <algorithm>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// The node that stands for this one in a symmetric graph: itself, unless it hangs on one other
/// alone, as the copies of a point do in an affinity.
[[nodiscard]] inline int anchor_of(const Graph& graph, int node) {
  const auto edges = [&](int of) { return graph.innerVector(of).nonZeros(); };
  if (edges(node) != 1) return node;
  const int other = Graph::InnerIterator(graph, node).index();
  return edges(other) > 1 ? other : std::min(node, other);
}

}  // namespace lnrsi

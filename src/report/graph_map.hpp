#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi::report {

/// Points in the plane, where those that a graph links lie close.
struct GraphMap {
  std::vector<Index> rows;  ///< In an order that follows from the graph alone.
  Matrix positions;         ///< x and y for each of them. The longer axis is x.
};

/// Lays out a symmetric graph. It sees no labels, so that wrong ones look wrong on it. Points with
/// no edge are left out, and of more than `most` an even sample is placed, with a few more points
/// for small components that it missed.
[[nodiscard]] GraphMap map_graph(const Graph& affinity, Index most = 10000);

}  // namespace lnrsi::report

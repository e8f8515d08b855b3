#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

struct Components {
  /// Of each point, largest component first; kRejected if it has no edge to another point.
  Labels labels;
  int count = 0;
  /// The points that are not isolated, breadth first, so that neighbours lie close together.
  std::vector<int> order;
};

/// The connected components of a symmetric graph. Stored zeros are not edges.
[[nodiscard]] Components connected_components(const Graph& graph);

}  // namespace lnrsi

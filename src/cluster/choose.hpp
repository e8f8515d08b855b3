#pragma once

#include <vector>

#include "cluster/recipe.hpp"
#include "features/space.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {

struct Choice {
  Space space;
  Style style = Style::even;
  int k = 0;
  /// Whether some plain space already split the sample beyond doubt.
  bool clear = false;
  std::vector<GroupCount> k_candidates;  ///< Empty when k was given.
};

/// Tries spaces and styles of graph on a sample, and keeps those that split it most clearly.
[[nodiscard]] Choice choose_settings(const Points& sample, const ClusterOptions& options);

}  // namespace lnrsi

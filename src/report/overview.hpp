#pragma once

#include <vector>

#include "lnrsi/frame.hpp"
#include "lnrsi/grouping.hpp"

// A grouping of any size, reduced to what a page can show.
namespace lnrsi::report {

struct GroupOverview {
  int label = 0;
  Index size = 0;
  double leak = 0;  ///< The share of its edge weight that goes to other groups.
  std::vector<Index> typical;
  std::vector<Index> doubtful;
};

struct Overview {
  /// The largest groups by label, and then the rejected points, if there are any.
  std::vector<GroupOverview> groups;
  double leak = 0;  ///< The share of all edge weight that lies between groups.
  /// The affinity with its points sorted by label. Empty if there is no graph.
  Frame affinity;
  /// Points drawn evenly from those groups, in an order whose every beginning covers them all.
  std::vector<Index> sample;
  Matrix positions;  ///< The sample's spectral coordinates, projected to the plane.
};

[[nodiscard]] Overview make_overview(const Grouping& grouping);

/// The positions of the `most` largest sizes, ascending.
[[nodiscard]] std::vector<Index> largest_positions(const std::vector<Index>& sizes, Index most);

}  // namespace lnrsi::report

#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lnrsi/summary.hpp"
#include "select/table.hpp"
#include "select/trial.hpp"

// The number of groups, when it is not given.
namespace lnrsi {

struct GroupCounts {
  std::vector<GroupCount> counts;  ///< The choice first, then the runners-up.
  /// Whether each group is a plain cloud or a subspace, so that more points would show no more.
  bool plain = false;
};

/// For points, in the spaces that these comparisons use. If those show little, it asks for a
/// whitened space, in which faces show.
[[nodiscard]] GroupCounts count_groups_of_points(
    Trial& trial, const DataKind& kind, const std::vector<Comparison>& comparisons,
    const std::function<std::optional<Candidate>()>& whitened);

/// The level on which the trees of two graphs of the same nodes agree best.
[[nodiscard]] std::vector<GroupCount> count_by_trees(const Graph& first, const Graph& second,
                                                     std::uint64_t seed);

/// For a graph that is given or was learned by another method. The positions may be null.
[[nodiscard]] std::vector<GroupCount> count_groups_of_graph(const Graph& graph,
                                                            const Positions* positions,
                                                            std::uint64_t seed);

}  // namespace lnrsi

#pragma once

#include <cstdint>
#include <optional>

#include "lnrsi/cluster.hpp"

// The steps from a graph to a finished Grouping that every method shares.
namespace lnrsi {

/// Cuts result.affinity into k groups, or as many as its spectrum suggests, and fills the labels,
/// k, the embedding and the eigenvalues. Isolated points get kRejected.
///
/// With `drop_islands`, so do tiny groups that would otherwise take the place of a real one.
void cut_affinity(Grouping& result, std::optional<int> k, std::uint64_t seed, bool drop_islands);

/// Settles the points still at kRejected and the outliers, and numbers the groups.
void conclude(Grouping& result, bool reject_outliers);

}  // namespace lnrsi

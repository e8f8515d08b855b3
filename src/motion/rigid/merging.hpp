#pragma once

#include <vector>

#include "motion/rigid/rigid_groups.hpp"

namespace lnrsi {

/// Joins pieces two at a time, down to `fewest` groups: always the pair that loses the least
/// rigidity for each unit of affinity between them. Entry k - 1 of the result has k groups, and
/// is empty for k below `fewest`.
[[nodiscard]] std::vector<Labels> merge_pieces(const RigidGroups& rigid, const Graph& affinity,
                                               Labels pieces, int fewest);

/// Mends a grouping in which one motion hides in another's group while a third is split: sets one
/// of the `blocks` apart and joins two groups, for as long as that lowers the cost. Each round
/// tries the `tries` blocks that promise most.
[[nodiscard]] Labels exchange_groups(const RigidGroups& rigid, Labels labels,
                                     const std::vector<Members>& blocks, int tries);

}  // namespace lnrsi

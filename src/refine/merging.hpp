#pragma once

#include <vector>

#include "refine/rigid_groups.hpp"

namespace lnrsi {

/// Joins pieces two at a time, down to `fewest` groups: always the pair that loses the least
/// rigidity for each unit of affinity between them. Entry k - 1 of the result has k groups, and
/// is empty for k below `fewest`.
[[nodiscard]] std::vector<Labels> merge_pieces(const RigidGroups& rigid, const Graph& affinity,
                                               Labels pieces, int fewest);

}  // namespace lnrsi

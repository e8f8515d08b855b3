#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/cell_store.hpp"

namespace lnrsi {

/// The positions of each label from 0 to count - 1, ascending.
[[nodiscard]] std::vector<std::vector<int>> positions_by_label(std::span<const int> labels,
                                                               Index count);

/// Compact cells of about a hundred points, in time that grows little faster than n.
[[nodiscard]] CellMembers kmeans_cells(const RowsView& points, const Ruler& ruler,
                                       std::uint64_t seed);

}  // namespace lnrsi

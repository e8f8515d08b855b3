#pragma once

#include <cstdint>

#include "neighbours/cell_store.hpp"

namespace lnrsi {

/// Compact cells of about a hundred points, in time that grows little faster than n.
[[nodiscard]] CellMembers kmeans_cells(const RowsView& points, const Ruler& ruler,
                                       std::uint64_t seed);

}  // namespace lnrsi

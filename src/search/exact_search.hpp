#pragma once

#include <vector>

#include "search/cell_store.hpp"

// Exact search.
namespace lnrsi {

/// How many queries share one pass over all the cells.
inline constexpr Index kQueriesPerSweep = 48;

/// The true neighbours, from a look at every point.
[[nodiscard]] Neighbours search_all_cells(const CellStore& store, const Queries& queries);

/// For each listed point of the store, the `count` nearest others, or as many as there are.
[[nodiscard]] RowMatrix<int> nearest_others(const CellStore& store, std::vector<int> rows,
                                            Index count);

}  // namespace lnrsi

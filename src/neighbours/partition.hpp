#pragma once

#include <cstdint>
#include <vector>

#include "neighbours/frame.hpp"

namespace lnrsi {

/// Points split into cells, none of them empty.
struct CellPartition {
  std::vector<std::vector<int>> members;  ///< Ascending within each cell.
  MatrixF centres;                        ///< In the frame. Only k-means cells have them.
};

/// The positions of each label from 0 to count - 1, ascending.
[[nodiscard]] std::vector<std::vector<int>> positions_by_label(std::span<const int> labels,
                                                               Index count);

/// Runs of consecutive rows, each small enough to stay in the cache.
[[nodiscard]] CellPartition consecutive_cells(const RowsView& points);

/// Compact cells, from k-means within the regions of a coarser k-means.
[[nodiscard]] CellPartition kmeans_cells(const RowsView& points, const Frame& frame,
                                         std::uint64_t seed);

}  // namespace lnrsi

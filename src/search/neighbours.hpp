#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "linalg/metric.hpp"
#include "linalg/products.hpp"
#include "lnrsi/index_share.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// For each query, its nearest points, nearest first, with ties broken by index.
struct Neighbours {
  RowMatrix<int> indices;
  MatrixF distances;
};

/// Finds neighbours among fixed points: exactly where that is cheap, else approximately.
/// A query's answer depends on the points and the seed alone, never on the other queries.
class NeighbourIndex {
 public:
  /// The points must outlive the index.
  NeighbourIndex(const ConstRef<float>& points, Metric metric, std::uint64_t seed,
                 Indexing indexing = Indexing::at_once);
  ~NeighbourIndex();

  /// For Indexing::in_shares, as GraphBuilder describes.
  [[nodiscard]] IndexShare share_of(int step, int share, int shares) const;
  void finish_step(int step, const std::vector<IndexShare>& shares);

  /// The neighbours of the index's own rows first to first + count - 1, each without itself.
  [[nodiscard]] Neighbours of_rows(Index first, Index count, int neighbours) const;
  /// The same for any of its rows.
  [[nodiscard]] Neighbours of_rows(std::vector<int> rows, int neighbours) const;
  /// The neighbours of other points.
  [[nodiscard]] Neighbours of_queries(const ConstRef<float>& queries, int neighbours) const;

  /// Every row, cell by cell. Rows that are near in this order share the work of their search.
  [[nodiscard]] std::vector<int> search_order() const;

  [[nodiscard]] bool is_exact() const;

 private:
  struct Cells;
  std::unique_ptr<Cells> cells_;
};

}  // namespace lnrsi

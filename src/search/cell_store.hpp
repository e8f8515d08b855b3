#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "search/neighbours.hpp"
#include "search/packed_points.hpp"

namespace lnrsi {

/// The points of each cell, ascending. No cell is empty.
using CellMembers = std::vector<std::vector<int>>;

/// Points packed cell by cell, ready to be searched.
struct CellStore {
  CellStore(const RowsView& points, DistanceKernel kernel, const CellMembers& members);
  /// In runs of consecutive rows, each small enough to stay in the cache.
  CellStore(const RowsView& points, DistanceKernel kernel);

  [[nodiscard]] Index cells() const { return std::ssize(first_panel) - 1; }

  RowsView points;
  DistanceKernel kernel;
  std::vector<Index> first_panel;  ///< Of each cell, and then the number of panels.
  PackedPoints panels;
  std::vector<int> cell_of_point;
  MatrixF centres;  ///< Of the cells, scaled by the kernel.
  VectorF spreads;  ///< The mean squared distance of each cell's points to its centre.
};

/// What to search for.
struct Queries {
  RowsView source;
  std::vector<int> rows;  ///< Of the source: one for each row of the answer.
  /// The source is the store's own points, and no row may find itself.
  bool own = false;
  int wanted = 0;
};

/// Rows first to first + count - 1.
[[nodiscard]] std::vector<int> row_range(Index first, Index count);

/// The search radius of a query that has not met enough points yet.
inline constexpr float kUnknownRadius = std::numeric_limits<float>::infinity();

/// A few queries that visit cells together. What one finds never depends on the others.
class QueryBatch {
 public:
  /// `answers` are positions in queries.rows. Each query tracks `tracked` neighbours.
  QueryBatch(const CellStore& store, const Queries& queries, std::span<const int> answers,
             int tracked);

  [[nodiscard]] const MatrixF& placed() const { return placed_; }
  /// Whether some query has not met enough points yet.
  [[nodiscard]] bool is_short() const {
    return std::ranges::find(squared_radii_, kUnknownRadius) != squared_radii_.end();
  }

  /// Offers a cell's points to each query for which wants(query, squared_radius) holds.
  template <typename Wants>
  void visit(Index cell, const Wants& wants) {
    int count = 0;
    for (int query = 0; query < std::ssize(squared_radii_); ++query) {
      visitors_[count] = query;
      count += wants(query, squared_radii_[query]) ? 1 : 0;
    }
    if (count > 0) offer_cell(cell, count);
  }

  /// Offers a query the listed points, whose half squared lengths are `bases`. For
  /// Scoring::product.
  void offer_listed(int query, std::span<const int> points, const VectorF& bases);

  void write(Neighbours& found);

 private:
  void offer_cell(Index cell, int visitors);

  const CellStore& store_;
  std::span<const int> answers_;
  MatrixF placed_;
  std::vector<Shortlist> lists_;
  std::vector<int> visitors_;
  std::vector<float> squared_radii_;
  std::vector<float> products_;
};

/// Room for the answers, once the memory budget allows it.
[[nodiscard]] Neighbours blank_answers(const Queries& queries);

}  // namespace lnrsi

#pragma once

#include <span>
#include <vector>

#include "neighbours/panels.hpp"

namespace lnrsi {

/// Points packed cell by cell, ready to be searched.
struct CellStore {
  CellStore(const RowsView& points, Frame frame, const std::vector<std::vector<int>>& members);

  [[nodiscard]] Index cells() const { return std::ssize(first_panel) - 1; }

  RowsView points;
  Frame frame;
  std::vector<Index> first_panel;  ///< Of each cell, and then the number of panels.
  Panels panels;
  std::vector<int> cell_of_point;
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

/// A few queries that visit cells together. What one finds never depends on the others.
class QueryBatch {
 public:
  /// `answers` are positions in queries.rows. Each query tracks `tracked` neighbours.
  QueryBatch(const CellStore& store, const Queries& queries, std::span<const int> answers,
             int tracked);

  [[nodiscard]] const MatrixF& placed() const { return placed_; }
  [[nodiscard]] const Shortlist& list(int query) const { return lists_[query]; }

  /// Offers a cell's points to each query for which wants(query) holds.
  template <typename Wants>
  void visit(Index cell, const Wants& wants) {
    const int first_point = store_.panels.first_number(store_.first_panel[cell]);
    int count = 0;
    for (int query = 0; query < std::ssize(lists_); ++query) {
      visitors_[count] = query;
      count +=
          static_cast<int>(wants(query)) & static_cast<int>(lists_[query].could_take(first_point));
    }
    if (count > 0) offer_cell(cell, count);
  }

  void write(Neighbours& found);

 private:
  void offer_cell(Index cell, int visitors);

  const CellStore& store_;
  std::span<const int> answers_;
  MatrixF placed_;
  std::vector<Shortlist> lists_;
  std::vector<int> visitors_;
};

/// Room for the answers, once the memory budget allows it.
[[nodiscard]] Neighbours blank_answers(const Queries& queries);

/// The true neighbours, from a visit to every cell.
[[nodiscard]] Neighbours search_all_cells(const CellStore& store, const Queries& queries);

}  // namespace lnrsi

#pragma once

#include <cstdint>

#include "features/distinct.hpp"
#include "lnrsi/stages.hpp"
#include "search/neighbours.hpp"
#include "solvers/local.hpp"

namespace lnrsi {

/// Builds rows of the graph over the distinct points, and reports them in input order.
class LocalGraph {
 public:
  /// The points must outlive it.
  LocalGraph(const ConstRef<float>& points, Metric metric, std::uint64_t seed,
             Indexing indexing = Indexing::at_once);
  LocalGraph(const LocalGraph&) = delete;
  LocalGraph& operator=(const LocalGraph&) = delete;

  /// The neighbours of the distinct points among some rows.
  struct Search {
    std::vector<int> rows;
    std::vector<int> distinct;  ///< Their places among the distinct points.
    std::vector<int> answers;   ///< For each row, its row of `found`, or -1.
    Neighbours found;
  };
  [[nodiscard]] Search search(std::vector<int> rows, int neighbours) const;
  [[nodiscard]] Search search(Index first, Index count, int neighbours) const;

  /// Those rows of the graph. One search serves any options with no more neighbours.
  [[nodiscard]] GraphRows rows(const Search& search, const LocalOptions& options) const;

  /// Every row, in the order that is cheapest to search in parts.
  [[nodiscard]] std::vector<int> search_order() const;

  [[nodiscard]] Index size() const { return std::ssize(distinct_.original); }
  [[nodiscard]] Index distinct_count() const { return points_.rows(); }
  [[nodiscard]] NeighbourIndex& index() { return index_; }

 private:
  [[nodiscard]] Index distinct_before(Index row) const;

  Distinct distinct_;
  MatrixF compact_;  ///< The distinct points, unless they are all of them.
  ConstRef<float> points_;
  NeighbourIndex index_;
};

}  // namespace lnrsi

#include "cluster/local_graph.hpp"

#include <algorithm>
#include <utility>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "search/cell_store.hpp"

namespace lnrsi {
namespace {

constexpr Index kRowsPerListing = 4096;

}  // namespace

LocalGraph::LocalGraph(const ConstRef<float>& points, Metric metric, std::uint64_t seed,
                       Indexing indexing)
    : distinct_(find_distinct(points, metric)),
      compact_(distinct_.has_all() ? MatrixF() : Points(points).copy<float>(distinct_.rows)),
      points_(distinct_.has_all() ? points : ConstRef<float>(compact_)),
      index_(points_, metric, seed, indexing) {}

Index LocalGraph::distinct_before(Index row) const {
  return std::ranges::lower_bound(distinct_.rows, row) - distinct_.rows.begin();
}

LocalGraph::Search LocalGraph::search(std::vector<int> rows, int neighbours) const {
  Search search{.rows = std::move(rows)};
  for (const int row : search.rows) {
    const bool is_distinct = distinct_.original[row] == row;
    search.answers.push_back(is_distinct ? static_cast<int>(search.distinct.size()) : -1);
    if (!is_distinct) continue;
    search.distinct.push_back(distinct_.has_all() ? row : static_cast<int>(distinct_before(row)));
  }
  const Index length = std::ssize(search.distinct);
  const int possible = static_cast<int>(std::clamp<Index>(distinct_count() - 1, 0, neighbours));
  search.found = length == 0 || possible == 0
                     ? Neighbours{RowMatrix<int>(length, possible), MatrixF(length, possible)}
                     : index_.of_rows(search.distinct, possible);
  return search;
}

LocalGraph::Search LocalGraph::search(Index first, Index count, int neighbours) const {
  return search(row_range(first, count), neighbours);
}

std::vector<int> LocalGraph::search_order() const {
  std::vector<int> order = index_.search_order();
  for (int& row : order) row = static_cast<int>(distinct_.rows[row]);
  for (int row = 0; row < size(); ++row) {
    if (distinct_.original[row] != row) order.push_back(row);
  }
  return order;
}

GraphRows LocalGraph::rows(const Search& search, const LocalOptions& options) const {
  const RowMatrix<int>& found = search.found.indices;
  const std::vector<int>& own = search.distinct;
  const auto represent = [&](const ConstRef<float>& queries) {
    return represent_locally(queries, points_, search.found, options);
  };
  // Consecutive rows need no copy.
  const LocalWeights local = !own.empty() && own == row_range(own[0], found.rows())
                                 ? represent(points_.middleRows(own[0], found.rows()))
                                 : represent(Points(points_).copy<float>({own.begin(), own.end()}));
  const Index count = std::ssize(search.rows);
  const Index used = std::min<Index>(options.neighbours, found.cols());
  const Index width = std::max<Index>(used, 1);  // A copy needs room to name its original.
  GraphRows rows{.original = std::vector<int>(count),
                 .neighbours = on_huge_pages<RowMatrix<int>>(count, width),
                 .weights = on_huge_pages<MatrixF>(count, width),
                 .convergence = local.convergence};
  parallel_each(count, kRowsPerListing, [&](Index i) {
    const int self = search.rows[i];
    const int answer = search.answers[i];
    rows.original[i] = distinct_.original[self];
    rows.neighbours.row(i).setConstant(rows.original[i] == kRejected ? self : rows.original[i]);
    rows.weights.row(i).setZero();
    for (Index j = 0; j < used && answer >= 0; ++j) {
      const int other = found(answer, j);
      rows.neighbours(i, j) = distinct_.has_all() ? other : static_cast<int>(distinct_.rows[other]);
      rows.weights(i, j) = local.weights(answer, j);
    }
  });
  return rows;
}

}  // namespace lnrsi

#include "cluster/local_graph.hpp"

#include <algorithm>

namespace lnrsi {

LocalGraph::LocalGraph(const ConstRef<float>& points, Metric metric, std::uint64_t seed)
    : distinct_(find_distinct(points, metric)),
      compact_(distinct_.has_all() ? MatrixF() : Points(points).copy<float>(distinct_.rows)),
      points_(distinct_.has_all() ? points : ConstRef<float>(compact_)) {
  if (distinct_count() > 1) index_.emplace(points_, metric, seed);
}

Index LocalGraph::distinct_before(Index row) const {
  return std::ranges::lower_bound(distinct_.rows, row) - distinct_.rows.begin();
}

LocalGraph::Search LocalGraph::search(Index first, Index count, int neighbours) const {
  const Index start = distinct_before(first);
  const Index length = distinct_before(first + count) - start;
  const int possible = static_cast<int>(std::clamp<Index>(distinct_count() - 1, 0, neighbours));
  if (length == 0 || possible == 0) {
    return {first, count, {RowMatrix<int>(length, possible), MatrixF(length, possible)}};
  }
  return {first, count, index_->of_rows(start, length, possible)};
}

GraphRows LocalGraph::rows(const Search& search, const LocalOptions& options) const {
  const RowMatrix<int>& found = search.found.indices;
  const Index start = distinct_before(search.first);
  const LocalWeights local =
      represent_locally(points_.middleRows(start, found.rows()), points_, search.found, options);
  const Index used = std::min<Index>(options.neighbours, found.cols());
  const Index width = std::max<Index>(used, 1);  // A copy needs room to name its original.
  const auto originals = distinct_.original.begin() + search.first;
  GraphRows rows{.original = {originals, originals + search.count},
                 .neighbours = RowMatrix<int>(search.count, width),
                 .weights = MatrixF::Zero(search.count, width),
                 .convergence = local.convergence};
  Index next = 0;
  for (Index i = 0; i < search.count; ++i) {
    const int self = static_cast<int>(search.first + i);
    rows.neighbours.row(i).setConstant(rows.original[i] == kRejected ? self : rows.original[i]);
    if (rows.original[i] != self) continue;
    for (Index j = 0; j < used; ++j) {
      rows.neighbours(i, j) = static_cast<int>(distinct_.rows[found(next, j)]);
    }
    rows.weights.row(i).head(used) = local.weights.row(next++).head(used);
  }
  return rows;
}

}  // namespace lnrsi

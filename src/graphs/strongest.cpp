#include "graphs/strongest.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "graphs/affinity.hpp"
#include "linalg/listed_products.hpp"
#include "linalg/sparse.hpp"
#include "search/neighbours.hpp"

namespace lnrsi {
namespace {

/// Up to this many points a graph is kept whole, as the methods were published.
constexpr Index kMostWholePoints = 1024;
constexpr Index kKeptWeights = 50;
/// A kept weight stands in the representation and twice in the affinity, which the cut copies.
constexpr double kBytesPerKeptWeight = 48;
constexpr float kRoundingWeight = 2e-6F;
constexpr Index kStrongestRows = 128;
/// A search keeps its finds in order, which is slow for more than this share of the points.
constexpr Index kSearchedOneIn = 16;

Graph without_rounding_errors(const RowMatrix<int>& columns, MatrixF weights) {
  parallel_each(weights.rows(), kStrongestRows, [&](Index i) {
    auto row = weights.row(i).array();
    const float least = kRoundingWeight * row.abs().maxCoeff();
    row = (row.abs() > least).select(row, 0);
  });
  return graph_from_rows(columns, weights);
}

void products_with(const MatrixF& left, Index row, const MatrixF& right, const int* listed,
                   Index count, float* products) {
  prefetch_rows(right, std::span(listed, count));
  listed_products(left.row(row).data(), right, std::span(listed, count), products);
}

/// For each row of `left`, the rows of `right` whose products with it are largest in size. One
/// more coordinate brings those to one length, so that they are its nearest by angle (Bachrach
/// and others, 2014).
RowMatrix<int> strongest_partners(const MatrixF& left, const MatrixF& right, Index count,
                                  std::uint64_t seed) {
  const Index rank = right.cols();
  const VectorF squares = right.rowwise().squaredNorm();
  const float most = std::max(squares.maxCoeff(), std::numeric_limits<float>::min());
  auto points = on_huge_pages<MatrixF>(right.rows(), rank + 1);
  auto queries = on_huge_pages<MatrixF>(left.rows(), rank + 1);
  parallel_each(points.rows(), kStrongestRows, [&](Index i) {
    points.row(i) << right.row(i) / std::sqrt(most), std::sqrt(1 - squares[i] / most);
    queries.row(i) << left.row(i).stableNormalized(), 0;
  });
  return NeighbourIndex(points, Metric::angular, seed)
      .of_queries(queries, static_cast<int>(count))
      .indices;
}

}  // namespace

Index kept_weights(const MethodInput& input, std::string_view method, Summary& summary,
                   double other_bytes) {
  const Index n = input.points.rows();
  const Index others =
      input.parameters.neighbours.value_or(n <= kMostWholePoints ? n - 1 : kKeptWeights);
  require_memory(other_bytes + kBytesPerKeptWeight * static_cast<double>(n * (others + 1)),
                 text(method, " on ", n, " points"),
                 other_bytes > 0
                     ? "leave solver, low-rank and loss at auto, which needs nothing n x n"
                     : "use the default method, lnrsi, or keep fewer weights with neighbours");
  summary.set("neighbours", std::int64_t{others});
  return others + 1;
}

Graph strongest_weights(Index n, Index count, const RowSource& source) {
  RowMatrix<int> columns(n, count);
  MatrixF weights(n, count);
  parallel_blocks(n, kStrongestRows, [&](Index first, Index rows) {
    MatrixF block(rows, n);
    source(first, block);
    std::vector<int> order(n);
    for (Index i = 0; i < rows; ++i) {
      const float* const row = block.row(i).data();
      std::iota(order.begin(), order.end(), 0);
      // Ties go to the first, so that the points of one line share their partners.
      std::ranges::nth_element(order, order.begin() + count, {},
                               [&](int j) { return std::pair(-std::abs(row[j]), j); });
      for (Index j = 0; j < count; ++j) {
        columns(first + i, j) = order[j];
        weights(first + i, j) = row[order[j]];
      }
    }
  });
  return without_rounding_errors(columns, std::move(weights));
}

Graph strongest_products(const MatrixF& left, const MatrixF& right, Index count,
                         std::uint64_t seed) {
  const Index n = left.rows();
  if (left.cols() == 0) return {n, n};
  if (count * kSearchedOneIn > n) {
    return strongest_weights(n, count, [&](Index first, MatrixF& block) {
      multiply(left.middleRows(first, block.rows()), Op::plain, right, Op::transposed, block);
    });
  }
  const RowMatrix<int> columns = strongest_partners(left, right, count, seed);
  auto weights = on_huge_pages<MatrixF>(n, count);
  parallel_each(n, kStrongestRows, [&](Index i) {
    products_with(left, i, right, columns.row(i).data(), count, weights.row(i).data());
  });
  return without_rounding_errors(columns, std::move(weights));
}

void set_to_products(Graph& graph, const MatrixF& left, const MatrixF& right) {
  parallel_each(graph.rows(), kStrongestRows, [&](Index i) {
    const int* const bounds = graph.outerIndexPtr() + i;
    products_with(left, i, right, graph.innerIndexPtr() + bounds[0], bounds[1] - bounds[0],
                  graph.valuePtr() + bounds[0]);
  });
}

LearnedGraph with_plain_affinity(Graph&& representation) {
  // Eigen's sparse matrices are copied when moved.
  LearnedGraph graphs{Graph(), symmetrised(representation)};
  graphs.representation.swap(representation);
  return graphs;
}

LearnedGraph with_balanced_affinity(Graph&& representation) {
  Graph balanced = copy_graph(representation);
  parallel_each(balanced.rows(), kGraphBlock, [&](Index i) {
    const int* const bounds = balanced.outerIndexPtr() + i;
    Eigen::Map<VectorF> row(balanced.valuePtr() + bounds[0], bounds[1] - bounds[0]);
    if (row.size() > 0) row /= row.cwiseAbs().maxCoeff();
  });
  LearnedGraph graphs = with_plain_affinity(std::move(balanced));
  graphs.representation.swap(representation);
  return graphs;
}

}  // namespace lnrsi

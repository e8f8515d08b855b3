#include "affinity/affinity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "runtime/job.hpp"
#include "runtime/text.hpp"

namespace lnrsi {
namespace {

constexpr Index kGraphBlock = 512;

/// Builds a graph in parallel. visit(i, emit) calls emit(column, weight) for each entry of row i in
/// column order; it runs twice, to count and then to fill.
template <typename Visit>
Graph assemble_graph(Index rows, Index cols, const Visit& visit) {
  Graph graph(rows, cols);
  int* const starts = graph.outerIndexPtr();
  parallel_blocks(rows, kGraphBlock, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) visit(i, [&](int, float) { ++starts[i + 1]; });
  });
  Index edges = 0;
  for (Index i = 1; i <= rows; ++i) starts[i] = static_cast<int>(edges += starts[i]);
  if (edges > std::numeric_limits<int>::max()) {
    throw InputError(text("the graph would have ", edges, " edges, but the limit is ",
                          std::numeric_limits<int>::max(), "; use fewer neighbours"));
  }
  graph.resizeNonZeros(edges);
  parallel_blocks(rows, kGraphBlock, [&](Index first, Index count) {
    int at = starts[first];
    for (Index i = first; i < first + count; ++i) {
      visit(i, [&](int column, float weight) {
        graph.innerIndexPtr()[at] = column;
        graph.valuePtr()[at++] = weight;
      });
    }
  });
  return graph;
}

}  // namespace

Graph graph_from_rows(const RowMatrix<int>& columns, const MatrixF& weights, Index width) {
  Graph graph = assemble_graph(columns.rows(), width < 0 ? columns.rows() : width,
                               [&](Index i, const auto& emit) {
                                 for (Index j = 0; j < weights.cols(); ++j) {
                                   if (weights(i, j) != 0) emit(columns(i, j), weights(i, j));
                                 }
                               });
  parallel_blocks(graph.rows(), kGraphBlock, [&](Index first, Index count) {
    std::vector<std::pair<int, float>> row;
    for (Index i = first; i < first + count; ++i) {
      row.clear();
      for (Graph::InnerIterator edge(graph, i); edge; ++edge) {
        row.emplace_back(edge.index(), edge.value());
      }
      std::sort(row.begin(), row.end(), [](auto a, auto b) { return a.first < b.first; });
      int at = graph.outerIndexPtr()[i];
      for (const auto& [column, weight] : row) {
        graph.innerIndexPtr()[at] = column;
        graph.valuePtr()[at++] = weight;
      }
    }
  });
  return graph;
}

Graph graph_from_dense(const ConstRef<float>& dense, float floor) {
  return assemble_graph(dense.rows(), dense.cols(), [&](Index i, const auto& emit) {
    const float least = floor > 0 ? floor * dense.row(i).cwiseAbs().maxCoeff() : 0;
    for (int j = 0; j < dense.cols(); ++j) {
      if (std::abs(dense(i, j)) > least) emit(j, dense(i, j));
    }
  });
}

Graph symmetrised(const Graph& coefficients) {
  const Graph flipped = coefficients.transpose();
  return assemble_graph(flipped.rows(), flipped.cols(), [&](Index i, const auto& emit) {
    Graph::InnerIterator a(coefficients, i);
    Graph::InnerIterator b(flipped, i);
    while (a || b) {
      const int column = a && (!b || a.index() <= b.index()) ? a.index() : b.index();
      float weight = 0;
      for (Graph::InnerIterator* side : {&a, &b}) {
        if (!*side || side->index() != column) continue;
        weight += std::abs(side->value()) / 2;
        ++*side;
      }
      if (column != i && weight > 0) emit(column, weight);
    }
  });
}

}  // namespace lnrsi

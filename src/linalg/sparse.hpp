#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "linalg/products.hpp"
#include "lnrsi/grouping.hpp"

// Building sparse matrices on the job's threads.
namespace lnrsi {

inline constexpr Index kGraphBlock = 512;

/// Makes room for the entries, which are left unset.
void reserve_entries(Graph& graph, Index entries);

/// Turns the count of entries at starts[i + 1] for each row i into the rows' starts, and makes
/// room for the entries.
void allocate_entries(Graph& graph);

/// visit(i, emit) calls emit(column, weight) for each entry of row i in column order. It runs
/// twice, to count and then to fill.
template <typename Visit>
[[nodiscard]] Graph assemble_graph(Index rows, Index cols, const Visit& visit) {
  Graph graph(rows, cols);
  int* const starts = graph.outerIndexPtr();
  parallel_each(rows, kGraphBlock, [&](Index i) {
    int entries = 0;
    visit(i, [&](int, float) { ++entries; });
    starts[i + 1] = entries;
  });
  allocate_entries(graph);
  parallel_blocks(rows, kGraphBlock, [&](Index first, Index count) {
    int* columns = graph.innerIndexPtr() + starts[first];
    float* weights = graph.valuePtr() + starts[first];
    for (Index i = first; i < first + count; ++i) {
      visit(i, [&](int column, float weight) {
        *columns++ = column;
        *weights++ = weight;
      });
    }
  });
  return graph;
}

/// The graph whose row i has weights(i, j) in column columns(i, j). Zero weights are dropped.
/// It is square unless `width` gives another number of columns.
[[nodiscard]] Graph graph_from_rows(const RowMatrix<int>& columns, const MatrixF& weights,
                                    Index width = -1);

/// The entries of a dense matrix whose size exceeds `floor` times the largest in their row.
[[nodiscard]] Graph graph_from_dense(const ConstRef<float>& dense, float floor = 0);

/// A copy of a graph, or of a map of one.
template <typename Sparse>
[[nodiscard]] Graph copy_graph(const Sparse& graph) {
  return assemble_graph(graph.rows(), graph.cols(), [&](Index i, const auto& emit) {
    for (typename Sparse::InnerIterator edge(graph, i); edge; ++edge)
      emit(edge.index(), edge.value());
  });
}

/// A copy of sparse points.
[[nodiscard]] SparseRows sparse_copy(const Points& sparse);

[[nodiscard]] Graph transposed(const Graph& graph);

/// The graph as one over n points, among which its own point i is places[i].
[[nodiscard]] Graph renumbered(const Graph& graph, const std::vector<Index>& places, Index n);

/// Puts each row's columns in order.
void sort_entries(Graph& graph);

/// sparse * dense. Each row of the product depends on its own sparse row alone.
[[nodiscard]] MatrixF sparse_times(const Points& sparse, const ConstRef<float>& dense);

/// Move assignments. Eigen's own copies a sparse matrix.
inline void take_over(Graph& to, Graph&& from) { to.swap(from); }

template <std::derived_from<Grouping> Result>
void take_over(Result& to, Result&& from) {
  Graph representation;
  Graph affinity;
  representation.swap(from.representation);
  affinity.swap(from.affinity);
  to = std::forward<Result>(from);
  to.representation.swap(representation);
  to.affinity.swap(affinity);
}

}  // namespace lnrsi

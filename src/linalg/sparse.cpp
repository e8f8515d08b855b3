#include "linalg/sparse.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/pages.hpp"
#include "base/text.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr Index kMostTransposeTasks = 16;
/// Few enough that each keeps a line of the cache while entries are dealt to them.
constexpr Index kMostTransposeBands = 256;
constexpr Index kLeastBandEntries = 1U << 14U;

constexpr Index kSparseProductRows = 128;

LNRSI_VECTORISED void sum_listed_rows(const int* listed, const float* weights, Index count,
                                      const float* rows, Index stride, Index width, float* sum) {
  constexpr Index kAhead = 6;
  std::fill_n(sum, width, 0.0F);
  for (Index e = 0; e < count; ++e) {
    const float* const later = rows + listed[std::min(e + kAhead, count - 1)] * stride;
    for (Index j = 0; j < width; j += 16) __builtin_prefetch(later + j);
    const float* const row = rows + listed[e] * stride;
    const float weight = weights[e];
#pragma omp simd
    for (Index j = 0; j < width; ++j) sum[j] += weight * row[j];
  }
}

/// Sorts the entries from `begin` to `end`, which lie in `count` rows from `first`, by row. Within
/// a row they keep their order.
void sort_band(Graph& graph, const int* rows, int begin, int end, Index first, Index count) {
  std::vector<int> next(count);
  for (int entry = begin; entry < end; ++entry) ++next[rows[entry] - first];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), begin);
  std::ranges::copy(next, graph.outerIndexPtr() + first);
  const std::vector<int> columns(graph.innerIndexPtr() + begin, graph.innerIndexPtr() + end);
  const std::vector<float> weights(graph.valuePtr() + begin, graph.valuePtr() + end);
  for (int entry = begin; entry < end; ++entry) {
    const int at = next[rows[entry] - first]++;
    graph.innerIndexPtr()[at] = columns[entry - begin];
    graph.valuePtr()[at] = weights[entry - begin];
  }
}

}  // namespace

void reserve_entries(Graph& graph, Index entries) {
  graph.resizeNonZeros(entries);
  advise_huge_pages(graph.innerIndexPtr(), entries * sizeof(int));
  advise_huge_pages(graph.valuePtr(), entries * sizeof(float));
}

void allocate_entries(Graph& graph) {
  int* const starts = graph.outerIndexPtr();
  Index edges = 0;
  for (Index i = 1; i <= graph.rows(); ++i) starts[i] = static_cast<int>(edges += starts[i]);
  if (edges > std::numeric_limits<int>::max()) {
    throw InputError(text("the graph would have ", edges, " edges, but the limit is ",
                          std::numeric_limits<int>::max(), "; use fewer neighbours"));
  }
  reserve_entries(graph, edges);
}

Graph graph_from_rows(const RowMatrix<int>& columns, const MatrixF& weights, Index width) {
  Graph graph = assemble_graph(columns.rows(), width < 0 ? columns.rows() : width,
                               [&](Index i, const auto& emit) {
                                 for (Index j = 0; j < weights.cols(); ++j) {
                                   if (weights(i, j) != 0) emit(columns(i, j), weights(i, j));
                                 }
                               });
  sort_entries(graph);
  return graph;
}

void sort_entries(Graph& graph) {
  parallel_blocks(graph.rows(), kGraphBlock, [&](Index first, Index count) {
    std::vector<std::pair<int, float>> row;
    for (Index i = first; i < first + count; ++i) {
      const int* const bounds = graph.outerIndexPtr() + i;
      if (std::is_sorted(graph.innerIndexPtr() + bounds[0], graph.innerIndexPtr() + bounds[1])) {
        continue;
      }
      row.clear();
      for (Graph::InnerIterator edge(graph, i); edge; ++edge) {
        row.emplace_back(edge.index(), edge.value());
      }
      std::sort(row.begin(), row.end(), [](auto a, auto b) { return a.first < b.first; });
      int at = bounds[0];
      for (const auto& [column, weight] : row) {
        graph.innerIndexPtr()[at] = column;
        graph.valuePtr()[at++] = weight;
      }
    }
  });
}

SparseRows sparse_copy(const Points& sparse) {
  return assemble_graph(sparse.rows(), sparse.cols(), [&](Index i, const auto& emit) {
    const auto [columns, values] = sparse.entries(i);
    for (std::size_t e = 0; e < values.size(); ++e) emit(columns[e], values[e]);
  });
}

MatrixF sparse_times(const Points& sparse, const ConstRef<float>& dense) {
  auto product = on_huge_pages<MatrixF>(sparse.rows(), dense.cols());
  parallel_each(sparse.rows(), kSparseProductRows, [&](Index i) {
    const auto [columns, values] = sparse.entries(i);
    sum_listed_rows(columns.data(), values.data(), std::ssize(values), dense.data(),
                    dense.outerStride(), dense.cols(), product.row(i).data());
  });
  return product;
}

Graph graph_from_dense(const ConstRef<float>& dense, float floor) {
  return assemble_graph(dense.rows(), dense.cols(), [&](Index i, const auto& emit) {
    const float least = floor > 0 ? floor * dense.row(i).cwiseAbs().maxCoeff() : 0;
    for (int j = 0; j < dense.cols(); ++j) {
      if (std::abs(dense(i, j)) > least) emit(j, dense(i, j));
    }
  });
}

// Entries are dealt to bands of rows, and each band is then sorted within the cache. Eigen would
// put each entry straight in its place, on one thread, and miss the cache every time.
Graph transposed(const Graph& graph) {
  const Index entries = graph.nonZeros();
  const Index wanted = std::clamp<Index>(entries / kLeastBandEntries, 1, kMostTransposeBands);
  const auto shift = static_cast<unsigned>(std::bit_width<std::size_t>(graph.cols() / wanted));
  const auto band_of = [shift](std::size_t column) { return static_cast<Index>(column >> shift); };
  const Index per_task = 1 + graph.rows() / std::min(wanted, kMostTransposeTasks);
  RowMatrix<int> next =
      RowMatrix<int>::Zero(1 + graph.rows() / per_task, 1 + band_of(graph.cols()));
  const auto deal = [&](const auto& put) {
    parallel_blocks(graph.rows(), per_task, [&](Index first, Index count) {
      Eigen::RowVectorXi places = next.row(first / per_task);
      for (Index i = first; i < first + count; ++i) {
        for (Graph::InnerIterator edge(graph, i); edge; ++edge) {
          put(edge, places[band_of(edge.index())]++);
        }
      }
      next.row(first / per_task) = places;
    });
  };
  deal([](const auto&, int) {});
  std::vector<int> bounds{0};
  for (auto counts : next.colwise()) {
    bounds.push_back(bounds.back() + counts.sum());
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), bounds.end()[-2]);
  }

  Graph flipped(graph.cols(), graph.rows());
  reserve_entries(flipped, entries);
  flipped.outerIndexPtr()[flipped.rows()] = static_cast<int>(entries);
  auto rows = on_huge_pages<Eigen::VectorXi>(entries);
  deal([&](const Graph::InnerIterator& edge, int at) {
    rows[at] = edge.index();
    flipped.innerIndexPtr()[at] = static_cast<int>(edge.row());
    flipped.valuePtr()[at] = edge.value();
  });
  parallel_blocks(flipped.rows(), static_cast<Index>(1ULL << shift), [&](Index first, Index count) {
    const Index band = band_of(first);
    sort_band(flipped, rows.data(), bounds[band], bounds[band + 1], first, count);
  });
  return flipped;
}

Graph renumbered(const Graph& graph, const std::vector<Index>& places, Index n) {
  std::vector<int> own(n, -1);
  for (int i = 0; i < graph.rows(); ++i) own[places[i]] = i;
  Graph all = assemble_graph(n, n, [&](Index row, const auto& emit) {
    if (own[row] < 0) return;
    for (Graph::InnerIterator edge(graph, own[row]); edge; ++edge) {
      emit(static_cast<int>(places[edge.index()]), edge.value());
    }
  });
  sort_entries(all);
  return all;
}

}  // namespace lnrsi

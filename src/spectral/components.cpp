#include "spectral/components.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/job.hpp"

namespace lnrsi {
namespace {

/// The queue tells which rows come next, so they are fetched from memory this far ahead.
constexpr std::size_t kRowsAhead = 8;
constexpr std::size_t kRowsPerInterruptCheck = 16384;

void prefetch_graph_row(const Graph& graph, int row) {
  constexpr int kPerCacheLine = 16;
  const int* const starts = graph.outerIndexPtr();
  for (int entry = starts[row]; entry < starts[row + 1]; entry += kPerCacheLine) {
    __builtin_prefetch(graph.innerIndexPtr() + entry);
    __builtin_prefetch(graph.valuePtr() + entry);
  }
}

/// Appends to `order` every unseen point that can be reached from its last one.
void visit_breadth_first(const Graph& graph, std::vector<char>& seen, std::vector<int>& order) {
  for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
    if (next % kRowsPerInterruptCheck == 0) check_interrupt();
    if (next + 2 * kRowsAhead < order.size()) {
      __builtin_prefetch(graph.outerIndexPtr() + order[next + 2 * kRowsAhead]);
      prefetch_graph_row(graph, order[next + kRowsAhead]);
    }
    for (Graph::InnerIterator edge(graph, order[next]); edge; ++edge) {
      if (seen[edge.index()] || !(edge.value() > 0)) continue;
      seen[edge.index()] = 1;
      order.push_back(edge.index());
    }
  }
}

}  // namespace

Components connected_components(const Graph& graph) {
  Components found{.labels = Labels(graph.rows(), kRejected)};
  found.order.reserve(graph.rows());
  std::vector<char> seen(graph.rows());
  std::vector<std::pair<Index, Index>> spans;  // First place in the order, and size.
  for (int point = 0; point < graph.rows(); ++point) {
    if (seen[point]) continue;
    const Index first = std::ssize(found.order);
    seen[point] = 1;
    found.order.push_back(point);
    visit_breadth_first(graph, seen, found.order);
    const Index size = std::ssize(found.order) - first;
    if (size > 1) {
      spans.emplace_back(first, size);
    } else {
      found.order.pop_back();
    }
  }
  std::ranges::stable_sort(spans, std::greater(), &std::pair<Index, Index>::second);
  for (const auto& [first, size] : spans) {
    for (Index i = first; i < first + size; ++i) found.labels[found.order[i]] = found.count;
    ++found.count;
  }
  return found;
}

}  // namespace lnrsi

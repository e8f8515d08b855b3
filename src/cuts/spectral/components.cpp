#include "cuts/spectral/components.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "base/job.hpp"

namespace lnrsi {
namespace {

/// The queue tells which rows come next, so they are fetched from memory this far ahead.
constexpr Index kRowsAhead = 8;
constexpr Index kQueuedRowsPerTask = 512;
/// A point may be listed by several rows of one round, so rounds are kept short.
constexpr Index kQueueTasksPerRound = 32;
constexpr Index kLabelledPerTask = 65536;

void prefetch_graph_row(const Graph& graph, int row) {
  constexpr int kPerCacheLine = 16;
  const int* const starts = graph.outerIndexPtr();
  for (int entry = starts[row]; entry < starts[row + 1]; entry += kPerCacheLine) {
    __builtin_prefetch(graph.innerIndexPtr() + entry);
    __builtin_prefetch(graph.valuePtr() + entry);
  }
}

/// Lists the unseen points that some rows lead to.
void list_unseen(const Graph& graph, const std::vector<char>& seen, std::span<const int> rows,
                 std::vector<int>& unseen) {
  unseen.clear();
  for (Index i = 0; i < std::ssize(rows); ++i) {
    if (i + 2 * kRowsAhead < std::ssize(rows)) {
      __builtin_prefetch(graph.outerIndexPtr() + rows[i + 2 * kRowsAhead]);
      prefetch_graph_row(graph, rows[i + kRowsAhead]);
    }
    for (Graph::InnerIterator edge(graph, rows[i]); edge; ++edge) {
      if (!seen[edge.index()] && edge.value() > 0) unseen.push_back(edge.index());
    }
  }
}

/// Appends to `order` every unseen point that can be reached from its last one. The threads read
/// the queued rows, and their lists join the queue in turn, as one thread's would.
void visit_breadth_first(const Graph& graph, std::vector<char>& seen, std::vector<int>& order,
                         std::vector<std::vector<int>>& lists) {
  for (Index next = std::ssize(order) - 1; next < std::ssize(order);) {
    const auto round = std::span(order).subspan(
        next, std::min(std::ssize(order) - next, kQueuedRowsPerTask * kQueueTasksPerRound));
    next += std::ssize(round);
    parallel_blocks(std::ssize(round), kQueuedRowsPerTask, [&](Index first, Index count) {
      // Growing a list in place would share a line of the cache with the other threads.
      std::vector<int> list = std::move(lists[first / kQueuedRowsPerTask]);
      list_unseen(graph, seen, round.subspan(first, count), list);
      lists[first / kQueuedRowsPerTask] = std::move(list);
    });
    for (Index task = 0; task * kQueuedRowsPerTask < std::ssize(round); ++task) {
      for (const int point : lists[task]) {
        if (std::exchange(seen[point], 1) == 0) order.push_back(point);
      }
    }
  }
}

}  // namespace

Components connected_components(const Graph& graph) {
  Components found{.labels = Labels(graph.rows(), kRejected)};
  found.order.reserve(graph.rows());
  std::vector<char> seen(graph.rows());
  std::vector<std::vector<int>> lists(kQueueTasksPerRound);
  std::vector<std::pair<Index, Index>> spans;  // First place in the order, and size.
  for (int point = 0; point < graph.rows(); ++point) {
    if (seen[point]) continue;
    const Index first = std::ssize(found.order);
    seen[point] = 1;
    found.order.push_back(point);
    visit_breadth_first(graph, seen, found.order, lists);
    const Index size = std::ssize(found.order) - first;
    if (size > 1) {
      spans.emplace_back(first, size);
    } else {
      found.order.pop_back();
    }
  }
  std::ranges::stable_sort(spans, std::greater(), &std::pair<Index, Index>::second);
  for (const auto& [first, size] : spans) {
    const int* const members = &found.order[first];
    parallel_each(size, kLabelledPerTask, [&](Index i) { found.labels[members[i]] = found.count; });
    ++found.count;
  }
  return found;
}

}  // namespace lnrsi

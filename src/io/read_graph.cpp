#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <span>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/contents.hpp"
#include "io/labels.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace io {
namespace {

Array nonzero_entries(Array dense) {
  const Dataset dataset = to_dataset({std::move(dense)}, false);
  const Points matrix = dataset.points();
  const auto for_each_nonzero = [&](const auto& visit) {
    for (Index row = 0; row < matrix.rows(); ++row) {
      check_interrupt();
      for (Index col = 0; col < matrix.cols(); ++col) {
        if (matrix(row, col) != 0) visit(row, col);
      }
    }
  };
  double count = 0;
  for_each_nonzero([&](Index, Index) { ++count; });
  Array sparse = allocate_sparse(matrix.rows(), matrix.cols(), count);
  for_each_nonzero([&](Index row, Index col) {
    sparse.entries.emplace_back(static_cast<int>(row), static_cast<int>(col), matrix(row, col));
  });
  return sparse;
}

/// A cut does not depend on the unit of the weights, so those beyond float's range are rescaled.
void fit_weights_to_float(SparseEntries& entries, std::vector<std::string>& notes) {
  constexpr double kWidestScale = 1e18;
  std::vector<double> of_tasks(1 + std::ssize(entries) / kEntriesPerTask);
  parallel_blocks(std::ssize(entries), kEntriesPerTask, [&](Index first, Index count) {
    double most = 0;
    for (const SparseEntry& entry : std::span(entries).subspan(first, count)) {
      if (std::isfinite(entry.value())) most = std::max(most, std::abs(entry.value()));
    }
    of_tasks[first / kEntriesPerTask] = most;
  });
  const double largest = std::ranges::max(of_tasks);
  if (largest == 0 || (largest < kWidestScale && largest > 1 / kWidestScale)) return;
  for (auto& entry : entries) entry = {entry.row(), entry.col(), entry.value() / largest};
  notes.push_back(text("the weights were divided by the largest, ", largest));
}

/// Most files list each entry once, row by row, and then there is nothing to sort.
Graph graph_of_entries(const SparseEntries& entries, Index n) {
  const auto place = [&](Index i) { return std::pair(entries[i].row(), entries[i].col()); };
  const Index count = std::ssize(entries);
  std::atomic<bool> in_order = true;
  parallel_each(count, kEntriesPerTask, [&](Index i) {
    if (i > 0 && place(i - 1) >= place(i) && in_order) in_order = false;
  });
  Graph graph(n, n);
  if (!in_order) {
    graph.setFromTriplets(entries.begin(), entries.end());
    return graph;
  }
  reserve_entries(graph, count);
  int* const starts = graph.outerIndexPtr();
  std::fill(starts + (count > 0 ? entries.back().row() + 1 : 0), starts + n + 1, count);
  parallel_each(count, kEntriesPerTask, [&](Index i) {
    for (int row = i > 0 ? entries[i - 1].row() : 0; row < entries[i].row(); ++row) {
      starts[row + 1] = static_cast<int>(i);
    }
    graph.innerIndexPtr()[i] = entries[i].col();
    graph.valuePtr()[i] = static_cast<float>(entries[i].value());
  });
  return graph;
}

GraphDataset to_graph_dataset(Contents contents) {
  const Shape shape = contents.array.shape;
  if (shape.size() != 2 || shape[0] != shape[1]) {
    throw InputError(text("the affinity is ", describe_shape(shape), ", but must be square"));
  }
  Array sparse = std::move(contents.array);
  if (sparse.kind != Array::Kind::sparse) sparse = nonzero_entries(std::move(sparse));
  constexpr double kBytesPerEntry = 32;  // The entry itself, and two copies while it is sorted.
  require_memory(kBytesPerEntry * double(std::ssize(sparse.entries) + shape[0]), "the graph");
  fit_weights_to_float(sparse.entries, contents.notes);
  return {graph_of_entries(sparse.entries, shape[0]), std::move(contents.row_names),
          std::move(contents.truth), std::move(contents.notes)};
}

}  // namespace
}  // namespace io

GraphDataset read_graph(const Path& input, const ReadOptions& options) {
  const Job job(options.execution);
  const io::Selection selection = io::select_for_input(options, 0, 1);
  GraphDataset dataset = io::naming_file(input, [&] {
    io::Input opened = io::open_input(input);
    return io::to_graph_dataset(io::read_matrix(opened, selection));
  });
  if (!selection.truth.empty()) {
    const Index n = dataset.graph.rows();
    dataset.truth =
        io::complete_truth(std::move(dataset.truth), selection.truth, n, n, dataset.names);
  }
  return dataset;
}

}  // namespace lnrsi

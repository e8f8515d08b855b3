#include <algorithm>
#include <cmath>
#include <span>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/sparse.hpp"
#include "io/contents.hpp"
#include "io/labels.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/distances.hpp"

namespace lnrsi {
namespace io {
namespace {

/// A cut does not depend on the unit of the weights, so those beyond float's range are rescaled.
template <typename Scalar>
void fit_weights_to_float(RowMatrix<Scalar>& weights, std::vector<std::string>& notes) {
  constexpr Index kWeightsPerTask = 1U << 16U;
  constexpr double kWidestScale = 1e18;
  std::vector<Scalar> of_tasks(1 + weights.size() / kWeightsPerTask);
  parallel_blocks(weights.size(), kWeightsPerTask, [&](Index first, Index count) {
    Scalar most = 0;
    for (const Scalar weight : std::span(weights.data() + first, count)) {
      if (std::isfinite(weight)) most = std::max(most, std::abs(weight));
    }
    of_tasks[first / kWeightsPerTask] = most;
  });
  const Scalar largest = std::ranges::max(of_tasks);
  if (largest == 0 || (largest < kWidestScale && largest > 1 / kWidestScale)) return;
  weights /= largest;
  notes.push_back(text("the weights were divided by the largest, ", largest));
}

/// The matrix leaves `contents`, and its names and labels stay.
Graph take_graph(Contents& contents, bool holds_distances) {
  const Shape shape = contents.array.shape;
  if (shape.size() != 2 || shape[0] != shape[1]) {
    throw InputError(text(holds_distances ? "the distances are " : "the affinity is ",
                          describe_shape(shape), ", but must be square"));
  }
  std::visit([&](auto& values) { fit_weights_to_float(values, contents.notes); },
             contents.array.values);
  const Dataset matrix = to_dataset({std::move(contents.array)}, false, true);
  if (holds_distances) return affinity_from_distances(matrix.points());
  refuse_distances(matrix.points());
  if (!matrix.sparse) return nonzero_rows(matrix.points());
  Graph graph;
  graph.swap(*matrix.sparse);
  return graph;
}

}  // namespace
}  // namespace io

GraphDataset read_graph(const Path& input, const ReadOptions& options) {
  const Job job(options.execution);
  const io::Selection selection = io::select_for_input(options, 0, 1);
  GraphDataset dataset;
  io::Contents contents = io::naming_file(input, [&] {
    io::Input opened = io::open_input(input, {.grey = true});
    return io::read_matrix(opened, selection);
  });
  io::naming_file(input,
                  [&] { take_over(dataset.graph, io::take_graph(contents, options.distances)); });
  dataset.names = std::move(contents.row_names);
  dataset.notes = std::move(contents.notes);
  const Index n = dataset.graph.rows();
  if (!selection.truth.empty()) {
    dataset.truth =
        io::complete_truth(std::move(contents.truth), selection.truth, n, n, dataset.names);
  }
  if (!selection.known.empty()) {
    dataset.known =
        io::number_known(io::complete_truth(std::move(contents.known), selection.known, n, n,
                                            dataset.names, {}, io::Coverage::some),
                         dataset.notes);
  }
  return dataset;
}

}  // namespace lnrsi

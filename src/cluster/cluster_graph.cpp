#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/ready_graph.hpp"
#include "cuts/spectral/components.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/cluster.hpp"
#include "lnrsi/distances.hpp"

namespace lnrsi {
namespace {

void check_affinity(const Graph& affinity) {
  if (affinity.rows() != affinity.cols() || affinity.rows() == 0) {
    throw InputError(text("an affinity matrix must be square and not empty, but this one is ",
                          affinity.rows(), " x ", affinity.cols()));
  }
  parallel_each(affinity.rows(), kGraphBlock, [&](Index i) {
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      if (edge.value() >= 0 && std::isfinite(edge.value())) continue;
      throw InputError(text("the affinity at row ", i + 1, ", column ", edge.index() + 1,
                            " (counted from 1) is ", edge.value(),
                            ", but must be finite and not negative"));
    }
  });
}

}  // namespace

Grouping cluster_graph(const Graph& affinity, const ClusterOptions& options) {
  const Job job(options.execution);
  return cluster_graph(copy_graph(affinity), options);
}

Grouping cluster_graph(Graph&& affinity, const ClusterOptions& options) {
  const Job job(options.execution);
  affinity.makeCompressed();
  refuse_distances(affinity);
  check_affinity(affinity);
  const Index n = affinity.rows();
  const std::optional<int> k = checked_k(options, n);
  check_graph_options(options);
  ClusterResult result;
  result.summary.set("method", "precomputed");
  const auto view = std::make_shared<View>();
  view->near.nodes = Nodes::one_each(n);
  Graph& graph = view->graphs[""].graph.affinity;
  take_over(graph, symmetrised(affinity));
  // Where the pieces are the groups, the order of the nodes cannot matter.
  const bool settled = k && options.known.empty() && connected_components(graph).count == *k;
  const Nodes input = settled ? Nodes::one_each(n) : nodes_by_structure(graph, options.seed);
  if (!settled)
    take_over(graph, renumbered(graph, {input.of_point.begin(), input.of_point.end()}, n));
  Graph none(n, n);
  cut_ready_graph(view, input, options.cut, options, std::nullopt, none, result);
  Grouping grouping;
  take_over<Grouping>(grouping, std::move(result));
  if (options.keep_graphs) take_over(grouping.representation, std::move(affinity));
  return grouping;
}

void check_graph_options(const ClusterOptions& options) {
  constexpr std::string_view kUser = "a precomputed affinity";
  check_usable(options.parameters, {}, kUser);
  refuse_given(options.space, "space", kUser);
  refuse_given(options.graph, "graph", kUser);
  (void)comparison_of_cuts(options.cut);
  if (std::ranges::any_of(options.like,
                          [](const Evidence& one) { return !one.candidate.space.empty(); })) {
    throw InputError(text("the run that like repeats did not cut ", kUser));
  }
}

}  // namespace lnrsi

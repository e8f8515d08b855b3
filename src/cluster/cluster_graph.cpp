#include <cmath>
#include <numeric>
#include <utility>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/grouping.hpp"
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

/// The share of each point's weight that leaves its group.
VectorF leaving_shares(const Graph& affinity, const Labels& labels) {
  VectorF shares = VectorF::Zero(affinity.rows());
  parallel_each(affinity.rows(), kGraphBlock, [&](Index i) {
    const double degree = affinity.row(i).cast<double>().sum();
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      if (labels[edge.index()] != labels[i]) shares[i] += static_cast<float>(edge.value() / degree);
    }
  });
  return shares;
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
  check_k(options.k, affinity.rows());
  check_usable(options.parameters, {}, "a precomputed affinity");
  Grouping result{.affinity = symmetrised(affinity)};
  result.summary.set("method", "precomputed");
  cut_affinity(result, options.k, options.seed, false);
  if (result.k == affinity.rows()) std::iota(result.labels.begin(), result.labels.end(), 0);
  result.outlier_scores = leaving_shares(result.affinity, result.labels);
  conclude(result, options.outliers);
  take_over(result.representation, std::move(affinity));
  return result;
}

}  // namespace lnrsi

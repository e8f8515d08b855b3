#include "cluster/methods.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "cluster/finish.hpp"
#include "cluster/grouping.hpp"
#include "cluster/stored.hpp"
#include "features/distinct.hpp"
#include "graphs/registry.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/stages.hpp"
#include "refine/outliers.hpp"

namespace lnrsi {
namespace {

constexpr Index kStrongestLinks = 5;
constexpr Index kLinkBlock = 256;

/// Each point's strongest links, standing in for its nearest neighbours.
RowMatrix<int> strongest_links(const Graph& affinity) {
  RowMatrix<int> links(affinity.rows(), kStrongestLinks);
  parallel_each(affinity.rows(), kLinkBlock, [&](Index i) {
    // Positive weights sort as their bits do. Below them, the inverted column favours the first.
    std::uint64_t best[kStrongestLinks] = {};
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      std::uint64_t key = std::uint64_t{std::bit_cast<std::uint32_t>(edge.value())} << 32U |
                          ~static_cast<std::uint32_t>(edge.index());
#pragma GCC unroll 5
      for (std::uint64_t& held : best)
        key = std::min(key, std::exchange(held, std::max(key, held)));
    }
    const Index found = std::min(kStrongestLinks, affinity.innerVector(i).nonZeros());
    for (Index j = 0; j < kStrongestLinks; ++j) {
      links(i, j) = static_cast<int>(found == 0 ? i : ~static_cast<std::uint32_t>(best[j % found]));
    }
  });
  return links;
}

/// Links each copy to its original as strongly as the original is linked to the rest.
Graph with_copies_tied(const Graph& affinity, const std::vector<int>& original) {
  const VectorF degrees = affinity * VectorF::Ones(affinity.cols());
  const Graph ties = assemble_graph(affinity.rows(), affinity.cols(), [&](Index i, auto emit) {
    if (original[i] != i && degrees[original[i]] > 0) emit(original[i], degrees[original[i]]);
  });
  return affinity + ties + transposed(ties);
}

LearnedGraph learn_graph(Method method, const Points& points, const Distinct& distinct,
                         const ClusterOptions& options, Summary& summary) {
  if (distinct.has_all() && points.rows() > 1) {
    return method({points, options.k, options.parameters, options.seed}, summary);
  }
  const Index count = std::ssize(distinct.rows);
  if (count < 2) return {Graph(points.rows(), points.rows()), Graph(points.rows(), points.rows())};
  check_parameters(options.parameters, count, points.cols());
  const Matrix compact = points.copy<double>(distinct.rows);
  MethodInput input{compact, options.k, options.parameters, options.seed};
  if (input.k) input.k = static_cast<int>(std::min<Index>(*input.k, count));
  const LearnedGraph learned = method(input, summary);
  const Index n = points.rows();
  return {renumbered(learned.representation, distinct.rows, n),
          with_copies_tied(renumbered(learned.affinity, distinct.rows, n), distinct.original),
          learned.metric};
}

}  // namespace

bool uses_local_method(const ClusterOptions& options) {
  const Parameters& given = options.parameters;
  return options.method == "lnrsi" && !given.solver && given.low_rank != LowRank::nuclear &&
         given.loss.value_or(Loss::squared) == Loss::squared;
}

ClusterResult cluster_by_method(const Points& points, const ClusterOptions& options) {
  const Method method = find_method(options.method);
  const bool has_missing = check_points(points, Missing::allowed);
  check_cluster_options(options, points.rows(), points.cols());
  ClusterResult result;
  Summary& summary = result.summary;
  summary.set("method", options.method);

  std::optional<Stage> stage(std::in_place, "prepare", summary);
  const std::vector<Index> sampled = planning_rows(points.rows(), options);
  Stored stored{.map = fit_features(points.copy<double>(sampled), options, 0, summary)};
  const Featured featured(stored.map, points, has_missing);
  const Distinct distinct = find_distinct(featured.points(), Metric::euclidean);
  stage.reset();

  LearnedGraph learned = learn_graph(method, featured.points(), distinct, options, summary);
  result.representation.swap(learned.representation);
  result.affinity.swap(learned.affinity);
  cut_affinity(result, options.k, options.seed, false);
  label_copies_alike(result.labels, distinct.original, result.k);

  stage.emplace("outliers", summary);
  const Matrix sample = featured.points().copy<double>(sampled);
  stored.map.space = learned.metric == Metric::angular
                         ? angular_spaces(sample, false, {.seed = options.seed})[0]
                         : euclidean_spaces(sample, false, {.seed = options.seed})[0];
  stored.recipe = make_recipe(learned.metric == Metric::angular ? Style::tight : Style::even,
                              learned.metric, points.rows() / result.k);
  const MatrixF coordinates = coordinates_in(stored.map.space, featured.points());
  result.outlier_scores =
      find_outliers({coordinates, learned.metric, strongest_links(result.affinity)}, result.labels,
                    result.k)
          .scores;
  conclude_with_model(result, coordinates, distinct.original, to_arrays(stored), options.outliers);
  stage.reset();
  return result;
}

}  // namespace lnrsi

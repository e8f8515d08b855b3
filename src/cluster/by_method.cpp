#include "cluster/by_method.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/plan.hpp"
#include "cluster/ready_graph.hpp"
#include "graphs/registry.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

constexpr Index kStrongestLinks = 5;
constexpr Index kFeatureSample = 2500;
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

}  // namespace

void cluster_by_method(const Points& points, bool has_missing, const ClusterOptions& options,
                       ClusterResult& result) {
  const std::optional<int> k = check_cluster_options(options, points.rows(), points.cols());
  const std::string cut = options.cut.value_or("spectral");
  (void)comparison_of_cuts(cut);
  Summary& summary = result.summary;
  summary.set("method", options.method);

  std::optional<Stage> stage(std::in_place, "prepare", summary);
  require_memory(
      (points.is_float() ? 4.0 : 8.0) * points.rows() * points.cols(),
      text("the method ", options.method, " on ", points.rows(), " x ", points.cols(), " points"),
      "the default method needs far less");
  std::vector<Index> rows;
  const Nodes input = distinct_nodes(points, Metric::euclidean, false, options.seed, rows);
  const Index n = input.count();
  PointCoding coding{fit_features(
      points, {rows.begin(), rows.begin() + std::min(n, kFeatureSample)}, options, false)};
  record_features(coding.map, has_missing, options, summary);
  const Preprocessed features(coding.map, points, rows, has_missing);
  stage.reset();

  LearnedGraph learned{Graph(n, n), Graph(n, n)};
  Matrix cleaned;
  if (n > 1) {
    check_parameters(options.parameters, n, features.points().cols());
    const std::optional<int> groups = k ? std::optional<int>(std::min<Index>(*k, n)) : std::nullopt;
    LearnedGraph found = find_method(options.method)
                             .learn({features.points(), groups, options.parameters, options.seed,
                                     options.keep_cleaned ? &cleaned : nullptr},
                                    summary);
    learned.representation.swap(found.representation);
    learned.affinity.swap(found.affinity);
    learned.metric = found.metric;
  }
  if (options.keep_cleaned) {
    result.cleaned = spread_rows(cleaned.size() > 0 ? cleaned : features.points().copy<double>(),
                                 input.of_point, 0);
  }

  stage.emplace("outliers", summary);
  SpaceSample sample(features.points().middle_rows(0, std::min(n, kFeatureSample)),
                     coding.map.widths(), {}, options.seed);
  if (options.outliers) coding.novelty = fit_novelty(sample);
  const auto view = std::make_shared<View>(
      View{find_space(learned.metric == Metric::angular ? "angular" : "euclidean").fit(sample, 0)});
  view->near.metric = learned.metric;
  view->near.nodes = Nodes::one_each(n);
  view->near.points = coordinates_in(view->space, features.points());
  view->near.counts.setOnes(n);
  view->near.near = strongest_links(learned.affinity);
  view->graphs[""].graph.affinity.swap(learned.affinity);
  stage.reset();
  cut_ready_graph(view, input, cut, options, std::move(coding), learned.representation, result);
}

}  // namespace lnrsi

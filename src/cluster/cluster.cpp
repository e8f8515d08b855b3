#include "lnrsi/cluster.hpp"

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/by_method.hpp"
#include "cluster/plan.hpp"
#include "features/pixels.hpp"
#include "graphs/registry.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

void cluster_locally(const Points& points, bool has_missing, const ClusterOptions& options,
                     ClusterResult& result) {
  const std::unique_ptr<FittedPlan> plan = fit_plan(points, has_missing, points.rows(), options);
  const PointMap& map = plan->coding.map;
  if (plan->result) {
    take_over(result, std::move(*plan->result));
  } else {
    result.summary = plan->summary;
    Neighbourhoods near = as_stage("prepare", result.summary, [&] {
      return Neighbourhoods(map_points(map, points, has_missing), map.space, options.seed);
    });
    as_stage("graph", result.summary, [&] { near.search(plan->coding.searched, options.seed); });
    finish_plan(*plan, std::move(near), options, result);
  }
  if (!options.keep_cleaned) return;
  require_memory(8.0 * points.rows() * points.cols(), "the cleaned data");
  result.cleaned = map.is_sparse() ? points.copy<double>()
                                   : Preprocessed(map, points, has_missing).points().copy<double>();
}

void cluster_points(const Points& points, const ClusterOptions& options, ClusterResult& result) {
  const bool has_missing = check_points(points, Missing::allowed);
  const auto run =
      is_local_lnrsi(options.method, options.parameters) ? cluster_locally : cluster_by_method;
  run(points, has_missing, options, result);
}

void cluster_pixels(const Points& points, ClusterOptions options, ClusterResult& result) {
  if (options.image_shape)
    throw InputError("the points cannot be both images and the pixels of one");
  check_points(points, Missing::allowed);
  Summary timing;
  const Pixels pixels =
      as_stage("pixels", timing, [&] { return pixels_in_context(points, *options.pixels); });
  const Nodes rows = Nodes::from(pixels.row_of, pixels.points.rows());
  if (std::ssize(options.known) == points.rows()) options.known = picked(options.known, rows.first);
  cluster_points(pixels.points, options, result);
  result.summary.stages.insert(result.summary.stages.begin(), timing.stages[0]);
  if (rows.count() == points.rows()) return;
  result.summary.notes.push_back(
      text("pixels with no data, which got -1: ", points.rows() - rows.count()));
  result.labels = rows.spread(result.labels);
  for (VectorF* values : {&result.outlier_scores, &result.confidence})
    *values = spread_rows(*values, rows.of_point, 0);
  if (options.keep_cleaned)
    result.cleaned =
        spread_rows(result.cleaned, rows.of_point, std::numeric_limits<float>::quiet_NaN());
  if (!options.keep_graphs) return;
  result.embedding = spread_rows(result.embedding, rows.of_point, 0);
  for (Graph* graph : {&result.representation, &result.affinity})
    take_over(*graph, renumbered(*graph, rows.first, points.rows()));
}

}  // namespace

ClusterResult cluster(const Points& points, const ClusterOptions& options) {
  const Job job(options.execution);
  ClusterResult result;
  options.pixels ? cluster_pixels(points, options, result)
                 : cluster_points(points, options, result);
  return result;
}

}  // namespace lnrsi

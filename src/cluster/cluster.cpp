#include "lnrsi/cluster.hpp"

#include "base/checks.hpp"
#include "base/job.hpp"
#include "cluster/methods.hpp"
#include "cluster/stored.hpp"
#include "lnrsi/stages.hpp"

namespace lnrsi {
namespace {

Plan plan_on_sample(const Points& points, const ClusterOptions& options) {
  const Index n = points.rows();
  const std::vector<Index> rows = planning_rows(n, options);
  if (std::ssize(rows) == n) return plan_clustering(points, n, options);
  if (points.is_float()) return plan_clustering(points.copy<float>(rows), n, options);
  return plan_clustering(points.copy<double>(rows), n, options);
}

ClusterResult cluster_in_stages(const Points& points, const ClusterOptions& options) {
  // First, so that an error names its row in the input and not in the sample.
  check_points(points, Missing::allowed);
  Plan plan = plan_on_sample(points, options);
  MatrixF embedded;
  GraphRows rows;
  {
    const Stage stage("prepare", plan.summary);
    embedded = embed_points(plan.parameters, points);
  }
  {
    const Stage stage("graph", plan.summary);
    rows = GraphBuilder(plan.parameters, embedded, options.seed).rows(0, points.rows());
  }
  return finish_clustering(plan, embedded, rows, options);
}

/// The features as the method saw them. The dense methods clean for themselves, so their weight is
/// read from what they reported.
Matrix cleaned_features(const Points& points, const ClusterResult& result, std::uint64_t seed) {
  PointMap map = from_arrays(result.model.parameters).map;
  const bool has_missing = check_points(points, Missing::allowed);
  for (const auto& [key, value] : result.summary.settings) {
    const double* weight = std::get_if<double>(&value);
    if (key != "clean" || map.cleaning || !weight || *weight <= 0) continue;
    fit_map_cleaning(map, points, has_missing, *weight, seed);
  }
  return Featured(map, points, has_missing).points().copy<double>();
}

}  // namespace

ClusterResult cluster(const Points& points, const ClusterOptions& options) {
  const Job job(options.execution);
  ClusterResult result = uses_local_method(options) ? cluster_in_stages(points, options)
                                                    : cluster_by_method(points, options);
  if (options.keep_cleaned) result.cleaned = cleaned_features(points, result, options.seed);
  return result;
}

}  // namespace lnrsi

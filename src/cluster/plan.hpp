#pragma once

#include <optional>
#include <vector>

#include "cluster/coding.hpp"
#include "cluster/options.hpp"
#include "cluster/sampling.hpp"
#include "lnrsi/cluster.hpp"
#include "select/group_count.hpp"

// The default method: try the candidates on a sample, then run the best space's on all points.
namespace lnrsi {

/// What the sample showed.
struct FittedPlan {
  PointCoding coding;  ///< Into the leading space.
  float resolution = 0;
  Index sample = 0;
  int k = 0;
  std::vector<GroupCount> counts;  ///< Empty if k was given.
  bool recount = false;            ///< Whether all the points may show another number of groups.
  bool piled = false;              ///< See DataKind. A sample does not show how often rows occur.
  std::vector<Evidence> evidence;
  /// What to run on all points, in order, each with its doubt on the sample.
  std::vector<std::pair<double, Comparison>> comparisons;
  Summary summary;
  /// When the sample is all of the points, nothing is left to do.
  std::optional<ClusterResult> result;
};

/// Plans for n points from these: all of them, or at least the rows that sampling.hpp names.
[[nodiscard]] std::unique_ptr<FittedPlan> fit_plan(const Points& points, bool has_missing, Index n,
                                                   const ClusterOptions& options);

/// Groups all of the points, once their neighbours are found.
void finish_plan(const FittedPlan& plan, Neighbourhoods near, const ClusterOptions& options,
                 ClusterResult& result);

/// Records what the steps before the space do.
void record_features(const PointMap& map, bool has_missing, const ClusterOptions& options,
                     Summary& summary);

}  // namespace lnrsi

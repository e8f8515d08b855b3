#pragma once

#include <optional>
#include <vector>

#include "cluster/coding.hpp"
#include "features/row_keys.hpp"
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

/// Refuses options that do not suit n points with d columns. Returns k, if they settle it.
std::optional<int> check_cluster_options(const ClusterOptions& options, Index n, Index d);

/// How many of the rows with the lowest keys fit_plan() may use, given how many entries each has.
[[nodiscard]] Index rows_for_plan(Index n, Index entries, const ClusterOptions& options);
/// If most rows are copies, and one is far commoner than the rest, the copies of that one. There
/// are `distinct` different rows among n, of which these are the keys of some or all.
[[nodiscard]] std::vector<Index> commonest_rows(const Keys& keys, Index distinct, Index n);
/// The known rows that join the sample, by ascending key.
[[nodiscard]] std::vector<Index> known_rows_for_plan(const Keys& keys, const Labels& known);

/// Plans for n points from these: all of them, or at least the rows named above.
[[nodiscard]] std::unique_ptr<FittedPlan> fit_plan(const Points& points, bool has_missing, Index n,
                                                   const ClusterOptions& options);

/// Groups all of the points, once their neighbours are found.
void finish_plan(const FittedPlan& plan, Neighbourhoods near, const ClusterOptions& options,
                 ClusterResult& result);

/// Records what the steps before the space do.
void record_features(const PointMap& map, bool has_missing, const ClusterOptions& options,
                     Summary& summary);

}  // namespace lnrsi

#pragma once

#include "lnrsi/cluster.hpp"

namespace lnrsi {

/// Whether the options ask for the default: LNRSI over each point's neighbours, run in stages.
[[nodiscard]] bool uses_local_method(const ClusterOptions& options);

/// Runs any other method: one that is given all of the points and returns its graph.
[[nodiscard]] ClusterResult cluster_by_method(const Points& points, const ClusterOptions& options);

}  // namespace lnrsi

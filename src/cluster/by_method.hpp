#pragma once

#include "lnrsi/cluster.hpp"

namespace lnrsi {

/// Runs any method but the default: one that is given all of the points and returns its graph.
void cluster_by_method(const Points& points, bool has_missing, const ClusterOptions& options,
                       ClusterResult& result);

}  // namespace lnrsi

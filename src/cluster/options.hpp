#pragma once

#include <optional>

#include "lnrsi/cluster.hpp"

namespace lnrsi {

/// Refuses options that no method could follow, for n points. Returns k, if they settle it.
std::optional<int> checked_k(const ClusterOptions& options, Index n);

/// Refuses options that do not suit n points with d columns. Returns k, if they settle it.
std::optional<int> check_cluster_options(const ClusterOptions& options, Index n, Index d);

}  // namespace lnrsi

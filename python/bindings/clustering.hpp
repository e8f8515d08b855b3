#pragma once

#include "call.hpp"
#include "lnrsi/cluster.hpp"

// What a whole clustering and one in stages have in common.
namespace lnrsi::python {

[[nodiscard]] ClusterOptions take_cluster_options(Call& call);

/// Takes over the result's arrays.
[[nodiscard]] nb::dict clustering_dict(ClusterResult& result, ClusterOptions options);

}  // namespace lnrsi::python

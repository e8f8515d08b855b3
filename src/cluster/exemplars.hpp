#pragma once

#include "graphs/neighbourhoods.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {

/// A saved exemplar averages at least this many distinct points, so that it is none of them.
inline constexpr int kLeastMembers = 3;

/// A model without its parameters: a bounded number of exemplars, from the labelled nodes of each
/// group. Each averages a few that lie near each other, unless the options keep the points.
[[nodiscard]] Model pick_exemplars(const Neighbourhoods& near, const Labels& labels,
                                   const VectorF& confidence, const ClusterOptions& options);

}  // namespace lnrsi

#pragma once

#include <vector>

#include "linalg/products.hpp"
#include "lnrsi/cluster.hpp"

// The steps that every method shares when it groups points rather than a given graph.
namespace lnrsi {

/// Refuses options that no method could follow, for n points with d features.
void check_cluster_options(const ClusterOptions& options, Index n, Index d);

/// Gives each copy its original's label and, if no more than k points differ, each kind its own.
void label_copies_alike(Labels& labels, const std::vector<int>& original, int k);

/// Concludes the result and builds its model from the points' coordinates.
void conclude_with_model(ClusterResult& result, const ConstRef<float>& coordinates,
                         const std::vector<int>& original, const NamedArrays& parameters,
                         bool reject_outliers);

}  // namespace lnrsi

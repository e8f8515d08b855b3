#pragma once

#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

/// Matrices of distances, for cluster_graph().
namespace lnrsi {

/// A sparse affinity that links each point to its 10 nearest, more strongly the nearer they are
/// for that neighbourhood (Zelnik-Manor and Perona, 2004). `distances` is n x n. One that is NaN,
/// infinite or, in a sparse matrix, not stored is no link. A dense matrix may fill one triangle
/// only.
[[nodiscard]] Graph affinity_from_distances(const Points& distances,
                                            const Execution& execution = {});

/// Throws InputError if a square matrix that is meant as an affinity looks like distances: its
/// diagonal is zero, it obeys the triangle inequality, and alike rows have small entries between
/// them.
void refuse_distances(const Points& affinity);

}  // namespace lnrsi

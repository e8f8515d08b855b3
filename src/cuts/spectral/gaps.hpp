#pragma once

#include <vector>

#include "cuts/spectral/spectral.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

// How clearly a graph falls into groups, without labels.
namespace lnrsi {

/// How many eigenvalues it takes to estimate k for n points.
[[nodiscard]] int eigenvalues_to_estimate(Index n);

/// The step from eigenvalue k to the next, against the size of the first k.
[[nodiscard]] double group_count_evidence(const Spectrum& spectrum, int k);

/// The likeliest numbers of groups, best first; a tie goes to the smaller.
[[nodiscard]] std::vector<GroupCount> rank_group_counts(const Spectrum& spectrum);

}  // namespace lnrsi

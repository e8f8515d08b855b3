#pragma once

#include <vector>

#include "cuts/spectral/spectral.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

// How clearly a graph falls into groups, without labels.
namespace lnrsi {

/// The largest k that is considered, unless the graph falls apart into more pieces.
inline constexpr int kMostEstimatedGroups = 50;

/// The share of a group's edge weight that leaves it, averaged over the groups.
struct Leakage {
  double measured = 0;
  /// What a fraction of one more point's edges would add. A small group that leaks nothing may
  /// have done so by chance, and this is what keeps it from looking perfect.
  double by_chance = 0;
};

[[nodiscard]] Leakage leakage(const Graph& affinity, const Labels& labels, int k);

/// Eigenvalue k + 1 against the mean of the first k, which `floor` keeps from zero.
[[nodiscard]] double relative_gap(const Vector& eigenvalues, int k, double floor);

/// How many eigenvalues it takes to estimate k for n points.
[[nodiscard]] int eigenvalues_to_estimate(Index n);

/// The step from eigenvalue k to the next, against the size of the first k.
[[nodiscard]] double group_count_evidence(const Spectrum& spectrum, int k);

/// The likeliest numbers of groups, best first; a tie goes to the smaller.
[[nodiscard]] std::vector<GroupCount> rank_group_counts(const Spectrum& spectrum);

}  // namespace lnrsi

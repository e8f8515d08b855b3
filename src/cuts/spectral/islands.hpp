#pragma once

#include <cstdint>

#include "cuts/spectral/spectral.hpp"

// A tiny clump that is cut off from the rest, such as a few near-copies, is the cheapest cut of
// all, and would take the place of a real group.
namespace lnrsi {

/// Eigenvalues beyond the k-th, for finding islands and for showing the gap.
inline constexpr int kSpareEigenvalues = 3;

/// The labels with kRejected on each group that is so far below the mean size of k groups that it
/// may be a stray clump. The others are renumbered.
[[nodiscard]] Labels without_islands(Labels labels, int k);

/// Cuts into more pieces than k if the extra ones are islands and the spectrum agrees. The islands
/// get kRejected.
[[nodiscard]] Labels cut_past_islands(const Spectrum& spectrum, int k, std::uint64_t seed);

}  // namespace lnrsi

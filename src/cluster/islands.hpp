#pragma once

#include <cstdint>
#include <optional>

#include "cuts/spectral/spectral.hpp"

// A tiny clump that is cut off from the rest, such as a few near-copies, is the cheapest cut of
// all, and would take the place of a real group.
namespace lnrsi {

/// Eigenvalues beyond the k-th, for finding islands and for showing the gap.
inline constexpr int kSpareEigenvalues = 3;

/// Whether a group is so far below the mean size of k groups that it may be a stray clump.
[[nodiscard]] inline bool is_island(Index size, Index n, int k) { return size * 5 * k < n; }

/// The graph without its islands' edges, if islands are so many that they would fill the spectrum
/// while holding few of the points.
[[nodiscard]] std::optional<Graph> mainland(const Graph& affinity, int k);

struct IslandCut {
  Labels labels;   ///< kRejected on the islands.
  int pieces = 0;  ///< The k groups and the islands.
};

/// Cuts into more pieces than k if the extra ones are islands and the spectrum agrees.
[[nodiscard]] IslandCut cut_past_islands(const Spectrum& spectrum, int k, std::uint64_t seed);

}  // namespace lnrsi

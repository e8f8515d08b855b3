#include "cluster/islands.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "cluster/gaps.hpp"
#include "cuts/spectral/components.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

/// The labels with each island's replaced by kRejected, and the other groups renumbered.
Labels without_islands(Labels labels, int groups, int k) {
  const std::vector<Index> sizes = group_sizes(labels, groups);
  for (int& label : labels) {
    if (label != kRejected && is_island(sizes[label], std::ssize(labels), k)) label = kRejected;
  }
  return renumber(std::move(labels));
}

}  // namespace

std::optional<Graph> mainland(const Graph& affinity, int k) {
  const Components components = connected_components(affinity);
  if (components.count <= kSpareEigenvalues) return std::nullopt;
  const Labels large = without_islands(components.labels, components.count, k);
  if (components.count - count_groups(large) < kSpareEigenvalues || components.count == k ||
      std::ranges::count(large, kRejected) * 2 > std::ssize(large)) {
    return std::nullopt;
  }
  Graph kept = affinity;
  kept.prune([&](Index row, Index, float) { return large[row] != kRejected; });
  return kept;
}

IslandCut cut_past_islands(const Spectrum& spectrum, int k, std::uint64_t seed) {
  IslandCut best{cut_spectrum(spectrum, k, seed), k};
  if (count_groups(without_islands(best.labels, k, k)) == k) return best;
  const int most = std::min<int>(k + kSpareEigenvalues, spectrum.values.size());
  for (int pieces = k + 1; pieces < most; ++pieces) {
    if (group_count_evidence(spectrum, pieces) <= group_count_evidence(spectrum, best.pieces))
      continue;
    Labels large = without_islands(cut_spectrum(spectrum, pieces, seed), pieces, k);
    if (count_groups(large) == k) best = {std::move(large), pieces};
  }
  return best;
}

}  // namespace lnrsi

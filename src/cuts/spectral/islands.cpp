#include "cuts/spectral/islands.hpp"

#include <algorithm>

#include "base/groups.hpp"
#include "cuts/spectral/gaps.hpp"

namespace lnrsi {

Labels without_islands(Labels labels, int k) {
  constexpr Index kIslandsInGroup = 5;
  const std::vector<Index> sizes = group_sizes(labels, count_groups(labels));
  Labels number(sizes.size(), kRejected);
  for (int group = 0, next = 0; group < std::ssize(sizes); ++group) {
    if (sizes[group] * kIslandsInGroup * k >= std::ssize(labels)) number[group] = next++;
  }
  return relabelled(std::move(labels), number);
}

Labels cut_past_islands(const Spectrum& spectrum, int k, std::uint64_t seed) {
  Labels best = cut_spectrum(spectrum, k, seed);
  if (count_groups(without_islands(best, k)) == k) return best;
  const int most = std::min<int>(k + kSpareEigenvalues, spectrum.values.size());
  for (int pieces = k + 1, chosen = k; pieces < most; ++pieces) {
    if (group_count_evidence(spectrum, pieces) <= group_count_evidence(spectrum, chosen)) continue;
    Labels large = without_islands(cut_spectrum(spectrum, pieces, seed), k);
    if (count_groups(large) != k) continue;
    best = std::move(large);
    chosen = pieces;
  }
  return best;
}

}  // namespace lnrsi

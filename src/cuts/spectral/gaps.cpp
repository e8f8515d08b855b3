#include "cuts/spectral/gaps.hpp"

#include <algorithm>
#include <cmath>

namespace lnrsi {
namespace {

/// The fraction of a point that each group is assumed to leak by chance.
constexpr double kChanceLeak = 0.3;
constexpr std::size_t kGroupCountsKept = 4;
/// The tree counts any number of groups; the spectrum would take too long for more than these.
constexpr int kMostEstimatedGroups = 50;

}  // namespace

int eigenvalues_to_estimate(Index n) {
  // Groups of fewer than three points are no evidence of anything.
  return static_cast<int>(std::min(n, std::clamp<Index>(n / 3, 3, kMostEstimatedGroups) + 1));
}

double group_count_evidence(const Spectrum& spectrum, int k) {
  const Vector& values = spectrum.values;
  if (k >= values.size()) return 0;
  const double floor = kChanceLeak * k / static_cast<double>(spectrum.component.size());
  return (values[k] - values[k - 1]) / (values.head(k).mean() + floor);
}

std::vector<GroupCount> rank_group_counts(const Spectrum& spectrum) {
  const Vector& values = spectrum.values;
  if (spectrum.components >= values.size() || values.size() < 3) {
    return {{.k = std::max(spectrum.components, 1), .score = 1}};
  }
  std::vector<GroupCount> counts;
  for (int k = std::max(2, spectrum.components); k < values.size(); ++k) {
    counts.push_back({k, group_count_evidence(spectrum, k)});
  }
  std::ranges::stable_sort(counts, std::greater{}, &GroupCount::score);
  counts.resize(std::min(counts.size(), kGroupCountsKept));
  return counts;
}

}  // namespace lnrsi

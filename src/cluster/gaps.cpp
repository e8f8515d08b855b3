#include "cluster/gaps.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"

namespace lnrsi {
namespace {

/// The fraction of a point that each group is assumed to leak by chance.
constexpr double kChanceLeak = 0.3;
constexpr std::size_t kGroupCountsKept = 4;
constexpr Index kLeakageBlock = 4096;

}  // namespace

Leakage leakage(const Graph& affinity, const Labels& labels, int k) {
  const Index n = affinity.rows();
  MatrixF by_point = MatrixF::Zero(n, 2);
  parallel_each(n, kLeakageBlock, [&](Index i) {
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      by_point(i, labels[edge.index()] == labels[i] ? 0 : 1) += edge.value();
    }
  });
  Matrix by_group = Matrix::Zero(k, 2);
  for (Index i = 0; i < n; ++i) {
    if (labels[i] != kRejected) by_group.row(labels[i]) += by_point.row(i).cast<double>();
  }
  const double degree = by_group.sum() / static_cast<double>(n);
  Leakage leak;
  for (int group = 0; group < k; ++group) {
    const double volume = by_group.row(group).sum();
    leak.measured += volume > 0 ? by_group(group, 1) / volume / k : 0;
    leak.by_chance += (volume > 0 ? std::min(1.0, kChanceLeak * degree / volume) : 1) / k;
  }
  return leak;
}

double relative_gap(const Vector& eigenvalues, int k, double floor) {
  if (k >= eigenvalues.size()) return 0;
  const double mean = eigenvalues.head(k).mean();
  return (eigenvalues[k] - mean) / (mean + floor);
}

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

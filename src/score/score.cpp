#include "lnrsi/score.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "score/matching.hpp"

namespace lnrsi {
namespace {

std::vector<int> distinct_labels(const Labels& labels) {
  std::unordered_set<int> seen;
  for (const int label : labels) seen.insert(label);
  std::vector<int> distinct(seen.begin(), seen.end());
  std::ranges::sort(distinct);
  return distinct;
}

int rank_of_label(const std::vector<int>& distinct, int label) {
  return static_cast<int>(std::ranges::lower_bound(distinct, label) - distinct.begin());
}

/// What the scores need to know of a partition with the given positive sizes.
struct Partition {
  double entropy = 0;
  double pairs = 0;

  Partition(const Eigen::Ref<const Eigen::VectorXi>& sizes, double n) {
    for (const double size : sizes) {
      entropy -= size / n * std::log(size / n);
      pairs += size * (size - 1) / 2;
    }
  }
};

}  // namespace

Confusion confusion(const Labels& labels, const Labels& truth) {
  if (labels.size() != truth.size() || labels.empty()) {
    throw InputError(text("there are ", labels.size(), " labels and ", truth.size(),
                          " true labels, but scoring needs one of each for every point"));
  }
  Confusion table{.groups = distinct_labels(labels), .classes = distinct_labels(truth)};
  std::unordered_map<std::uint64_t, int> pairs;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    ++pairs[std::bit_cast<std::uint64_t>(std::array{labels[i], truth[i]})];
  }
  std::vector<Eigen::Triplet<int>> entries;
  for (const auto& [pair, count] : pairs) {
    const auto [label, true_label] = std::bit_cast<std::array<int, 2>>(pair);
    entries.emplace_back(rank_of_label(table.groups, label),
                         rank_of_label(table.classes, true_label), count);
  }
  table.counts.resize(std::ssize(table.groups), std::ssize(table.classes));
  table.counts.setFromTriplets(entries.begin(), entries.end());
  table.matches = heaviest_matching(table.counts);
  return table;
}

Score score(const Labels& labels, const Labels& truth) {
  const Confusion table = confusion(labels, truth);
  const auto& counts = table.counts;
  // One entry in each row and column: the partitions are equal, and the ratios below may be 0/0.
  if (counts.nonZeros() == counts.rows() && counts.rows() == counts.cols()) {
    return {.error = 0, .nmi = 1, .ari = 1};
  }
  const auto n = static_cast<double>(labels.size());
  double matched = 0;
  for (Index row = 0; row < counts.rows(); ++row) {
    if (table.matches[row] >= 0) matched += counts.coeff(row, table.matches[row]);
  }
  const Partition groups(counts * Eigen::VectorXi::Ones(counts.cols()), n);
  const Partition classes(counts.transpose() * Eigen::VectorXi::Ones(counts.rows()), n);
  const Partition both(counts.coeffs().matrix(), n);
  const double entropies = groups.entropy + classes.entropy;
  const double chance = groups.pairs * classes.pairs / (n * (n - 1) / 2);
  return {.error = (n - matched) / n,
          .nmi = std::max(0.0, 2 * (entropies - both.entropy) / entropies),
          .ari = (both.pairs - chance) / ((groups.pairs + classes.pairs) / 2 - chance)};
}

Labels renumber(Labels labels) {
  // Most labels are small, and a table is several times faster for those.
  Labels table(labels.size(), kRejected);
  std::unordered_map<int, int> others;
  int count = 0;
  for (int& label : labels) {
    if (label == kRejected) continue;
    const bool small = label >= 0 && label < std::ssize(table);
    int& number = small ? table[label] : others.try_emplace(label, kRejected).first->second;
    if (number == kRejected) number = count++;
    label = number;
  }
  return labels;
}

}  // namespace lnrsi

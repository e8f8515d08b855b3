#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "lnrsi/types.hpp"

// From labels to groups. Points labelled kRejected belong to none.
namespace lnrsi {

/// The number of groups in labels that run from 0 without a gap.
[[nodiscard]] inline int count_groups(const Labels& labels) {
  return labels.empty() ? 0 : std::ranges::max(labels) + 1;
}

/// Each label replaced by its entry in `numbers`.
[[nodiscard]] inline Labels relabelled(Labels labels, const Labels& numbers) {
  for (int& label : labels) label = label == kRejected ? kRejected : numbers[label];
  return labels;
}

/// The labels that occur, ascending, whatever their numbers.
[[nodiscard]] inline Labels labels_in_use(const Labels& labels) {
  std::set<int> used;
  for (const int label : labels) used.insert(label);
  return {used.upper_bound(kRejected), used.end()};
}

/// Each label replaced by its place among `used`, which ascend.
[[nodiscard]] inline Labels places_among(Labels labels, const Labels& used) {
  for (int& label : labels) {
    if (label != kRejected)
      label = static_cast<int>(std::ranges::lower_bound(used, label) - used.begin());
  }
  return labels;
}

[[nodiscard]] inline std::vector<Index> group_sizes(const Labels& labels, Index k) {
  std::vector<Index> sizes(k);
  for (const int label : labels) {
    if (label != kRejected) ++sizes[label];
  }
  return sizes;
}

/// The members of each of k groups, ascending.
template <typename Member = Index>
[[nodiscard]] std::vector<std::vector<Member>> group_members(const Labels& labels, Index k) {
  const std::vector<Index> sizes = group_sizes(labels, k);
  std::vector<std::vector<Member>> members(k);
  for (Index group = 0; group < k; ++group) members[group].reserve(sizes[group]);
  for (Member i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] != kRejected) members[labels[i]].push_back(i);
  }
  return members;
}

[[nodiscard]] inline std::vector<std::vector<Index>> group_members(const Labels& labels) {
  return group_members(labels, count_groups(labels));
}

}  // namespace lnrsi

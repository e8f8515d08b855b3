#pragma once

#include <algorithm>
#include <vector>

#include "lnrsi/types.hpp"

// From labels to groups. Points labelled kRejected belong to none.
namespace lnrsi {

/// The number of groups in labels that run from 0 without a gap.
[[nodiscard]] inline int count_groups(const Labels& labels) { return std::ranges::max(labels) + 1; }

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

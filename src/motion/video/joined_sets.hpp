#pragma once

#include <numeric>
#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Union-find over the numbers below a count.
class JoinedSets {
 public:
  explicit JoinedSets(Index count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  [[nodiscard]] Index root(Index member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  /// The root of `kept` stays a root.
  void join(Index kept, Index other) { parents_[root(other)] = root(kept); }

 private:
  std::vector<Index> parents_;
};

}  // namespace lnrsi

#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Which two groups merge next, by the weight w between them and their volumes' product v.
enum class Linkage {
  average,     ///< The greatest w / v, which keeps small distinct groups.
  modularity,  ///< The greatest w - v, which joins small groups early.
  nearness,    ///< The greatest w over the product of their sizes, for weights between all nodes.
};

/// Communities, merged two at a time for as long as any are linked.
class Tree {
 public:
  Tree(const Graph& graph, Labels communities, Linkage linkage);

  [[nodiscard]] int most_groups() const { return leaves_; }
  [[nodiscard]] int fewest_groups() const { return leaves_ - static_cast<int>(merges_.size()); }

  /// The labels with k groups, or as near to k as the tree goes.
  [[nodiscard]] Labels level(int k) const;
  /// The linkage of the merge that takes k groups to k - 1, or 0 if there is none.
  [[nodiscard]] double strength_below(int k) const;
  /// How many times weaker that merge is than the one before it. A level lasts as long as this.
  [[nodiscard]] double fall_at(int k) const;

 private:
  struct Merge {
    int kept;
    int gone;
    double strength;
  };

  Labels communities_;
  int leaves_;
  std::vector<Merge> merges_;
};

}  // namespace lnrsi

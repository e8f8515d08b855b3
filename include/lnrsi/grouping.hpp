#pragma once

#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// What every kind of clustering returns.
struct Grouping {
  Labels labels;
  int k = 0;  ///< The number of groups found.
  /// Row i holds the weights with which the other points represent point i: the transpose of Z.
  Graph representation;
  Graph affinity;      ///< The symmetric, nonnegative graph that was cut.
  MatrixF embedding;   ///< The spectral coordinates of each point: k of them, or 100 at most.
  Vector eigenvalues;  ///< The smallest of the normalised Laplacian, ascending.
  /// Higher for a point that its group explains worse.
  VectorF outlier_scores;
  Summary summary;
  /// How sure each label is, from 0 to 1.
  VectorF confidence;
  /// A point amid each group, in the space where they were found, by ascending label. A given
  /// graph has none.
  MatrixF centres;
};

/// The few nested labellings worth looking at, coarsest first. The grouping's own is among them.
[[nodiscard]] std::vector<Labels> group_levels(const Grouping& grouping,
                                               const Execution& execution = {});

}  // namespace lnrsi

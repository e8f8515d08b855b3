#pragma once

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
  MatrixF embedding;   ///< The spectral coordinates of each point.
  Vector eigenvalues;  ///< The smallest of the normalised Laplacian, ascending.
  /// Higher for a point that its group explains worse.
  VectorF outlier_scores;
  Summary summary;
};

}  // namespace lnrsi

#pragma once

#include "lnrsi/types.hpp"

// Weights for the l2,1 model. A point's leverage is the length of its row of U in X = U S V^T.
// The model leaves X unchanged exactly when no leverage exceeds the weight, and a point that
// needs a direction to itself has a leverage near 1.
namespace lnrsi {

/// A weight that only points with a leverage well above the median exceed. It is 1 if none do.
[[nodiscard]] double cautious_row_weight(const Matrix& points);

/// A weight just above the leverage of every point whose direction is ordinary, however long it
/// is. It also finds the odd ones when noise gives the data full rank. NaN counts as zero.
[[nodiscard]] double separating_row_weight(const Points& points);

}  // namespace lnrsi

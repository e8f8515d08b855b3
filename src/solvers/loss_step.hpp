#pragma once

#include "lnrsi/parameters.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The proximal step of a loss, in the coordinates of the points' left singular vectors, where it
/// is exact however badly the points are conditioned. For one point's gap g, it finds the p that
/// minimises loss(p o singular) + penalty / 2 |p - g|^2.
class LossStep {
 public:
  LossStep(Loss loss, double fit, const Vector& singular, double penalty);

  /// Replaces the gap by g - p, the part that the loss closes. Entries lie `stride` apart.
  template <typename Scalar>
  void close(Scalar* gap, Index stride) const;

  /// The same for each row.
  template <typename Scalar>
  void close_rows(RowMatrix<Scalar>& gaps) const;

 private:
  Loss loss_;
  Vector squares_;  ///< Of the singular values.
  Vector gains_;    ///< fit / penalty times those.
  Vector shares_;   ///< What the exact and squared losses close of each direction.
};

/// The loss of the residual gaps * diag(singular). The exact loss counts as 0.
[[nodiscard]] double loss_value(Loss loss, double fit, const Vector& singular, const Matrix& gaps);

}  // namespace lnrsi

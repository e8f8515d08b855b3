#pragma once

#include <limits>

#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/random.hpp"

namespace lnrsi {

/// Every singular triplet whose value exceeds `threshold`, by a dense decomposition.
template <typename Scalar>
[[nodiscard]] Svd<Scalar> svd_above(const RowMatrix<Scalar>& matrix, Scalar threshold);

/// The largest singular value, from below, to about three digits.
template <typename Scalar>
[[nodiscard]] Scalar spectral_norm(const RowMatrix<Scalar>& matrix);

/// Follows the leading singular triplets of a matrix that changes a little from call to call.
///
/// Each call takes a step of subspace iteration from the last call's vectors and a few spare ones,
/// so it is exact only in the limit: it converges together with the solver that calls it. Small
/// matrices, and ranks near the matrix's size, go to svd_above() instead.
template <typename Scalar>
class PartialSvd {
 public:
  /// No call returns more than `most` triplets.
  explicit PartialSvd(Index most = std::numeric_limits<Index>::max()) : most_(most) {}

  /// The triplets whose value exceeds `threshold`; there may be none.
  [[nodiscard]] Svd<Scalar> above(const RowMatrix<Scalar>& matrix, Scalar threshold);

 private:
  void resize_basis(Index width, Index cols);

  RowMatrix<Scalar> basis_;  ///< The right singular vectors so far.
  Index most_;
  Index rank_ = 0;
  Random random_{0};
};

}  // namespace lnrsi

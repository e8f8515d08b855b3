#pragma once

#include <limits>
#include <optional>

#include "base/random.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace lnrsi {

/// Every singular triplet whose value exceeds `threshold`, by a dense decomposition.
template <typename Scalar>
[[nodiscard]] Svd<Scalar> svd_above(const RowMatrix<Scalar>& matrix, Scalar threshold);

/// The largest singular value, from below, to about three digits.
template <typename Scalar>
[[nodiscard]] Scalar spectral_norm(const RowMatrix<Scalar>& matrix);

/// All that a step of subspace iteration needs of a matrix A, summed over blocks of its rows.
/// With P = A basis^T, it holds P^T P and P^T A.
template <typename Scalar>
struct Sketch {
  RowMatrix<Scalar> gram;
  RowMatrix<Scalar> product;

  void add_rows(const ConstRef<Scalar>& rows, const RowMatrix<Scalar>& basis);
};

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

  /// A caller that passes over the matrix anyway can sketch it meanwhile, against this basis, and
  /// so spare the next call its own passes. It has no rows when a sketch would be of no use.
  [[nodiscard]] const RowMatrix<Scalar>& basis_to_sketch(Index rows, Index cols);
  /// The triplets without their left vectors; nothing if the sketch leaves them to above().
  [[nodiscard]] std::optional<Svd<Scalar>> right_above(const Sketch<Scalar>& sketch,
                                                       Scalar threshold);

 private:
  /// Notes the rank, and returns whether the values reach far enough past it to be sure.
  bool settle_rank(const Column<Scalar>& values, Scalar threshold);
  void resize_basis(Index width, Index cols);

  RowMatrix<Scalar> basis_;  ///< The right singular vectors so far.
  Index most_;
  Index rank_ = 0;
  Random random_{0};
};

}  // namespace lnrsi

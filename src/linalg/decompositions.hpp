#pragma once

#include "lnrsi/types.hpp"

// LAPACK's decompositions, for float and double. Vectors are always rows, largest value first.
namespace lnrsi {

template <typename Scalar>
using Column = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

template <typename Scalar>
struct EigenPairs {
  Column<Scalar> values;
  RowMatrix<Scalar> vectors;
};

/// The `count` largest eigenpairs of a symmetric matrix, or all of them when count is -1.
template <typename Scalar>
[[nodiscard]] EigenPairs<Scalar> symmetric_eigen(RowMatrix<Scalar> matrix, Index count = -1);

/// An n x d matrix as left * values.asDiagonal() * right, with r = min(n, d).
template <typename Scalar>
struct Svd {
  RowMatrix<Scalar> left;  ///< n x r: one row for each row of the matrix.
  Column<Scalar> values;
  RowMatrix<Scalar> right;  ///< r x d.
};

template <typename Scalar>
[[nodiscard]] Svd<Scalar> thin_svd(const RowMatrix<Scalar>& matrix);

/// Replaces the rows (no more of them than columns) by orthonormal ones that span them, in order.
template <typename Scalar>
void orthonormalise_rows(RowMatrix<Scalar>& rows);

/// Replaces `rows` by rows * matrix^-1 for a symmetric positive definite matrix.
/// Returns false, with `rows` untouched, if the matrix is not positive definite.
template <typename Scalar>
[[nodiscard]] bool solve_positive_definite(RowMatrix<Scalar> matrix, RowMatrix<Scalar>& rows);

}  // namespace lnrsi

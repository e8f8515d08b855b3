#pragma once

#include <algorithm>

#include "linalg/partial_svd.hpp"

// Proximal operators: each replaces A by the X that minimises threshold * |X| + |X - A|_F^2 / 2
// for one norm, and returns |X|. For float and double.
namespace lnrsi {

/// What soft thresholding removes: `value` clamped to [-threshold, threshold].
template <typename Scalar>
[[nodiscard]] inline Scalar clamp_magnitude(Scalar value, Scalar threshold) {
  return std::min(std::max(value, -threshold), threshold);
}

template <typename Scalar>
[[nodiscard]] inline Scalar soft_threshold(Scalar value, Scalar threshold) {
  return value - clamp_magnitude(value, threshold);
}

/// The factor that shortens a vector of length `norm` by `threshold`, stopping at zero.
template <typename Scalar>
[[nodiscard]] inline Scalar shrink_factor(Scalar norm, Scalar threshold) {
  return norm > threshold ? 1 - threshold / norm : 0;
}

/// The l1 norm.
template <typename Scalar>
double shrink_entries(RowMatrix<Scalar>& matrix, Scalar threshold);

/// The l2,1 norm: the sum of the rows' lengths.
template <typename Scalar>
double shrink_rows(RowMatrix<Scalar>& matrix, Scalar threshold);

/// The nuclear norm, exactly.
template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold);

/// The nuclear norm inside an iterative solver, which keeps `warm` from call to call.
template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold,
                              PartialSvd<Scalar>& warm);

}  // namespace lnrsi

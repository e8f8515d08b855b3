#pragma once

#include <algorithm>

#include "linalg/partial_svd.hpp"

// Proximal operators: each finds the X that minimises threshold * |X| + |X - A|_F^2 / 2 for one
// norm. For float and double.
namespace lnrsi {

/// What soft thresholding removes: `value` clamped to [-threshold, threshold].
template <typename Scalar>
[[nodiscard]] inline Scalar clamp_magnitude(Scalar value, Scalar threshold) {
  return std::min(std::max(value, -threshold), threshold);
}

/// For the l1 norm, entry by entry.
template <typename Scalar>
[[nodiscard]] inline Scalar soft_threshold(Scalar value, Scalar threshold) {
  return value - clamp_magnitude(value, threshold);
}

/// For the l2,1 norm: the factor that shortens a row of length `norm`, stopping at zero.
template <typename Scalar>
[[nodiscard]] inline Scalar shrink_factor(Scalar norm, Scalar threshold) {
  return norm > threshold ? 1 - threshold / norm : 0;
}

/// For the nuclear norm, in place and exactly. Returns the norm of the result.
template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold);

/// The same inside an iterative solver, which keeps `warm` from call to call.
template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold,
                              PartialSvd<Scalar>& warm);

}  // namespace lnrsi

#pragma once

#include <cmath>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// As stableNorm(), but only as slow where the square leaves the range of a double.
template <typename Row>
[[nodiscard]] double length_of(const Row& row) {
  const double square = row.squaredNorm();
  return std::isnormal(square) ? std::sqrt(square) : row.stableNorm();
}

/// A copy of the points scaled to unit length, whatever their magnitude. Zero rows stay zero.
template <typename Scalar>
[[nodiscard]] RowMatrix<Scalar> unit_rows(const Points& points);

/// Each row's exponentials, as shares of their sum.
[[nodiscard]] MatrixF softmax_rows(MatrixF rows);

}  // namespace lnrsi

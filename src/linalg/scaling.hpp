#pragma once

#include "lnrsi/types.hpp"

namespace lnrsi {

/// The largest absolute value in a row.
[[nodiscard]] float largest_size(const float* row, Index n);

/// A copy of the points scaled to unit length, whatever their magnitude. Zero rows stay zero.
template <typename Scalar>
[[nodiscard]] RowMatrix<Scalar> unit_rows(const Points& points);

}  // namespace lnrsi

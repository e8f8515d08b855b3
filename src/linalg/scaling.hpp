#pragma once

#include "lnrsi/types.hpp"

namespace lnrsi {

/// A copy of the points scaled to unit length, whatever their magnitude. Zero rows stay zero.
template <typename Scalar>
[[nodiscard]] RowMatrix<Scalar> unit_rows(const Points& points);

}  // namespace lnrsi

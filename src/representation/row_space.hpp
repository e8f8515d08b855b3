#pragma once

#include "linalg/decompositions.hpp"

namespace lnrsi {

/// The thin SVD without the directions whose singular value is at most `floor` times the largest.
[[nodiscard]] Svd<double> row_space(const Matrix& points, double floor);

}  // namespace lnrsi

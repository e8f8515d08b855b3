#pragma once

#include <span>

#include "base/pages.hpp"
#include "linalg/products.hpp"

namespace lnrsi {

template <typename Scalar>
void prefetch_rows(const RowMatrix<Scalar>& rows, std::span<const int> listed) {
  for (const int row : listed) prefetch_row(rows, row);
}

/// products[i] = vector . rows.row(listed[i]), on this thread. A product's rounding does not depend
/// on its place in the list.
void listed_products(const float* vector, const ConstRef<float>& rows, std::span<const int> listed,
                     float* products);
void listed_products(const double* vector, const Matrix& rows, std::span<const int> listed,
                     double* products);

/// vector -= the sum of weights[i] rows.row(listed[i]).
void subtract_listed(const double* weights, const Matrix& rows, std::span<const int> listed,
                     double* vector);

}  // namespace lnrsi

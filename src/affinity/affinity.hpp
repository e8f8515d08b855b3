#pragma once

#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The graph whose row i has weights(i, j) in column columns(i, j). Zero weights are dropped.
/// It is square unless `width` gives another number of columns.
[[nodiscard]] Graph graph_from_rows(const RowMatrix<int>& columns, const MatrixF& weights,
                                    Index width = -1);

/// The entries of a dense matrix whose size exceeds `floor` times the largest in their row.
[[nodiscard]] Graph graph_from_dense(const ConstRef<float>& dense, float floor = 0);

/// (|Z| + |Z|^T) / 2, without its diagonal and without stored zeros.
[[nodiscard]] Graph symmetrised(const Graph& coefficients);

}  // namespace lnrsi

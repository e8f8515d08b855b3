#pragma once

#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// Rows that one task maps: enough to repay map_tile's packing of the map.
inline constexpr Index kRowTile = 192;

/// rows * op(map) on this thread, with every sum taken in one order. BLAS rounds a row by its place
/// among the others, so a point's coordinates would depend on how the data was cut into blocks.
[[nodiscard]] MatrixF map_tile(const MatrixF& rows, const MatrixF& map, Op op = Op::plain);
[[nodiscard]] Matrix map_tile(const Matrix& rows, const Matrix& map, Op op = Op::plain);

}  // namespace lnrsi

#include "linalg/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/pages.hpp"

namespace lnrsi {

template <typename Scalar>
RowMatrix<Scalar> unit_rows(const Points& points) {
  constexpr Index kBlockEntries = 1U << 15U;
  auto unit = on_huge_pages<RowMatrix<Scalar>>(points.rows(), points.cols());
  const Index block_rows = std::max<Index>(1, kBlockEntries / std::max<Index>(1, points.cols()));
  parallel_blocks(points.rows(), block_rows, [&](Index first, Index count) {
    const Matrix block = points.middle_rows(first, count).copy<double>();
    for (Index i = 0; i < count; ++i) {
      const double length = length_of(block.row(i));
      const double scale = std::isnormal(length) ? 1 / length : 0;
      unit.row(first + i) = (block.row(i) * scale).template cast<Scalar>();
    }
  });
  return unit;
}

MatrixF softmax_rows(MatrixF rows) {
  constexpr float kNegligible = -50;  // Far smaller shares would be slow subnormal numbers.
  parallel_each(rows.rows(), 2048, [&](Index i) {
    auto row = rows.row(i).array();
    row = (row - row.maxCoeff()).max(kNegligible).exp();
    row /= row.sum();
  });
  return rows;
}

template Matrix unit_rows<double>(const Points&);
template MatrixF unit_rows<float>(const Points&);

}  // namespace lnrsi

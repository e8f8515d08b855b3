#include "linalg/tiles.hpp"

#include <algorithm>
#include <cstring>

#include "base/lanes.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Six rows by a strip of two vectors fill the registers.
constexpr int kStripRows = 6;
constexpr Index kStripBytes = 2 * sizeof(Lanes);

/// Fills `count` rows of sums, rounded up to a multiple of kStripRows by repeating the last.
template <typename Scalar>
[[gnu::always_inline]] inline void sum_strip(const Scalar* rows, Index count, Index inner,
                                             const Scalar* strip, Scalar* out) {
  using Sums __attribute__((vector_size(sizeof(Lanes)))) = Scalar;
  constexpr Index kWidth = kStripBytes / sizeof(Scalar);
  for (Index first = 0; first < count; first += kStripRows) {
    const Scalar* row[kStripRows];
    for (int r = 0; r < kStripRows; ++r) row[r] = rows + std::min(first + r, count - 1) * inner;
    Sums sums[kStripRows][2] = {};
    for (Index j = 0; j < inner; ++j) {
      Sums left;
      Sums right;
      std::memcpy(&left, strip + j * kWidth, sizeof left);
      std::memcpy(&right, strip + j * kWidth + kWidth / 2, sizeof right);
#pragma GCC unroll 6
      for (int r = 0; r < kStripRows; ++r) {
        sums[r][0] += row[r][j] * left;
        sums[r][1] += row[r][j] * right;
      }
    }
    std::memcpy(out + first * kWidth, sums, sizeof sums);
  }
}

LNRSI_VECTORISED void map_strip(const float* rows, Index count, Index inner, const float* strip,
                                float* out) {
  sum_strip(rows, count, inner, strip, out);
}

LNRSI_VECTORISED void map_strip(const double* rows, Index count, Index inner, const double* strip,
                                double* out) {
  sum_strip(rows, count, inner, strip, out);
}

template <typename Scalar>
RowMatrix<Scalar> map_by_strips(const RowMatrix<Scalar>& rows, const RowMatrix<Scalar>& map,
                                Op op) {
  constexpr Index kWidth = kStripBytes / sizeof(Scalar);
  using Strip = Eigen::Matrix<Scalar, Eigen::Dynamic, kWidth, Eigen::RowMajor>;
  RowMatrix<Scalar> out(rows.rows(), op == Op::plain ? map.cols() : map.rows());
  Strip strip = Strip::Zero(rows.cols(), kWidth);
  Strip sums(rows.rows() + kStripRows, kWidth);
  for (Index first = 0; first < out.cols(); first += kWidth) {
    const Index width = std::min(kWidth, out.cols() - first);
    if (op == Op::plain) {
      strip.leftCols(width) = map.middleCols(first, width);
    } else {
      strip.leftCols(width) = map.middleRows(first, width).transpose();
    }
    map_strip(rows.data(), rows.rows(), rows.cols(), strip.data(), sums.data());
    out.middleCols(first, width) = sums.topLeftCorner(rows.rows(), width);
  }
  return out;
}

}  // namespace

MatrixF map_tile(const MatrixF& rows, const MatrixF& map, Op op) {
  return map_by_strips(rows, map, op);
}

Matrix map_tile(const Matrix& rows, const Matrix& map, Op op) {
  return map_by_strips(rows, map, op);
}

}  // namespace lnrsi

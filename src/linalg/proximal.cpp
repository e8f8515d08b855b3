#include "linalg/proximal.hpp"

#include "runtime/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kShrinkTileEntries = 1 << 16;

/// Adds up shrink(row) over the rows, in row order.
template <typename Scalar, typename Shrink>
double shrink_each_row(RowMatrix<Scalar>& matrix, const Shrink& shrink) {
  Vector norms(matrix.rows());
  const Index tile = 1 + kShrinkTileEntries / (1 + matrix.cols());
  parallel_blocks(matrix.rows(), tile, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) norms[i] = shrink(matrix.row(i));
  });
  return norms.sum();
}

template <typename Scalar>
double rebuild_shrunk(Svd<Scalar> svd, Scalar threshold, RowMatrix<Scalar>& matrix) {
  svd.values.array() -= threshold;
  svd.right = svd.values.asDiagonal() * svd.right;
  matrix = times(svd.left, svd.right);
  return svd.values.sum();
}

}  // namespace

template <typename Scalar>
double shrink_entries(RowMatrix<Scalar>& matrix, Scalar threshold) {
  return shrink_each_row(matrix, [&](auto row) {
    Scalar* const values = row.data();
#pragma omp simd
    for (Index j = 0; j < row.size(); ++j) values[j] = soft_threshold(values[j], threshold);
    return row.cwiseAbs().sum();
  });
}

template <typename Scalar>
double shrink_rows(RowMatrix<Scalar>& matrix, Scalar threshold) {
  return shrink_each_row(matrix, [&](auto row) {
    const Scalar norm = row.norm();
    const Scalar factor = shrink_factor(norm, threshold);
    row *= factor;
    return norm * factor;
  });
}

template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold) {
  return rebuild_shrunk(svd_above(matrix, threshold), threshold, matrix);
}

template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold,
                              PartialSvd<Scalar>& warm) {
  return rebuild_shrunk(warm.above(matrix, threshold), threshold, matrix);
}

template double shrink_entries(MatrixF&, float);
template double shrink_entries(Matrix&, double);
template double shrink_rows(MatrixF&, float);
template double shrink_rows(Matrix&, double);
template double shrink_singular_values(MatrixF&, float);
template double shrink_singular_values(Matrix&, double);
template double shrink_singular_values(MatrixF&, float, PartialSvd<float>&);
template double shrink_singular_values(Matrix&, double, PartialSvd<double>&);

}  // namespace lnrsi

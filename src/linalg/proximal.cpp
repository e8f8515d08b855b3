#include "linalg/proximal.hpp"

namespace lnrsi {
namespace {

template <typename Scalar>
double rebuild_shrunk(Svd<Scalar> svd, Scalar threshold, RowMatrix<Scalar>& matrix) {
  svd.values.array() -= threshold;
  svd.right = svd.values.asDiagonal() * svd.right;
  matrix = times(svd.left, svd.right);
  return svd.values.sum();
}

}  // namespace

template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold) {
  return rebuild_shrunk(svd_above(matrix, threshold), threshold, matrix);
}

template <typename Scalar>
double shrink_singular_values(RowMatrix<Scalar>& matrix, Scalar threshold,
                              PartialSvd<Scalar>& warm) {
  return rebuild_shrunk(warm.above(matrix, threshold), threshold, matrix);
}

template double shrink_singular_values(MatrixF&, float);
template double shrink_singular_values(Matrix&, double);
template double shrink_singular_values(MatrixF&, float, PartialSvd<float>&);
template double shrink_singular_values(Matrix&, double, PartialSvd<double>&);

}  // namespace lnrsi

#include "linalg/partial_svd.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace lnrsi {
namespace {

/// Vectors followed beyond the rank: they speed up convergence and catch values that rise.
constexpr Index kSpareVectors = 6;
/// Steps of subspace iteration that make random vectors useful.
constexpr int kColdSteps = 3;
/// Following more than a third of the vectors costs as much as finding them all.
constexpr Index kDenseShare = 3;
/// The least eigenvalue of the cosines between rows. Rounding errors grow by its inverse.
constexpr double kLeastIndependence = 0.01;
constexpr int kNormSteps = 30;
constexpr double kNormTolerance = 1e-4;

Index width_for(Index rank) { return rank + kSpareVectors + rank / 5; }

bool is_narrow(Index width, Index rows, Index cols) {
  return width * kDenseShare <= std::min(rows, cols);
}

template <typename Scalar>
Svd<Scalar> leading_triplets(const Svd<Scalar>& svd, Index count) {
  return {svd.left.leftCols(count), svd.values.head(count), svd.right.topRows(count)};
}

/// The map that makes rows orthonormal, from their Gram matrix. It is accurate only if they are
/// nearly orthogonal already, whatever their lengths; otherwise there is none.
template <typename Scalar>
std::optional<RowMatrix<Scalar>> orthonormalising_map(const RowMatrix<Scalar>& gram) {
  const Column<Scalar> scales = gram.diagonal().array().rsqrt();
  if (!scales.allFinite() || !gram.allFinite()) return std::nullopt;
  const auto pairs = symmetric_eigen<Scalar>(scales.asDiagonal() * gram * scales.asDiagonal());
  if (pairs.values.minCoeff() < kLeastIndependence) return std::nullopt;
  return pairs.values.cwiseSqrt().cwiseInverse().asDiagonal() * pairs.vectors * scales.asDiagonal();
}

/// The SVD of the matrix's projection on the span of matrix * basis^T. The left vectors are
/// returned as combinations of the rows of `range`, which span that.
template <typename Scalar>
Svd<Scalar> subspace_step(const RowMatrix<Scalar>& matrix, const RowMatrix<Scalar>& basis,
                          RowMatrix<Scalar>& range) {
  range = times_transposed(basis, matrix);
  // Near singular vectors, products on all threads replace a QR factorisation on one.
  const auto map = orthonormalising_map(times_transposed(range, range));
  if (!map) {
    orthonormalise_rows(range);
    return thin_svd<Scalar>(times(range, matrix));
  }
  Svd<Scalar> svd = thin_svd<Scalar>(times(*map, times(range, matrix)));
  svd.left = transposed_times(*map, svd.left);
  return svd;
}

}  // namespace

template <typename Scalar>
Svd<Scalar> svd_above(const RowMatrix<Scalar>& matrix, Scalar threshold) {
  // The Gram matrix is several times faster, but squaring loses the small values.
  const bool gram_resolves =
      threshold > std::cbrt(std::numeric_limits<Scalar>::epsilon()) * matrix.norm();
  if (!gram_resolves) {
    const Svd<Scalar> svd = thin_svd(matrix);
    return leading_triplets(svd, (svd.values.array() > threshold).count());
  }
  const bool tall = matrix.rows() >= matrix.cols();
  const EigenPairs<Scalar> pairs = symmetric_eigen<Scalar>(tall ? transposed_times(matrix, matrix)
                                                                : times_transposed(matrix, matrix));
  const Index rank = (pairs.values.array() > threshold * threshold).count();
  const Column<Scalar> values = pairs.values.head(rank).cwiseSqrt();
  const RowMatrix<Scalar> vectors = pairs.vectors.topRows(rank);
  const RowMatrix<Scalar> divided = values.cwiseInverse().asDiagonal() * vectors;
  if (tall) return {times_transposed(matrix, divided), values, vectors};
  return {vectors.transpose(), values, times(divided, matrix)};
}

template <typename Scalar>
Scalar spectral_norm(const RowMatrix<Scalar>& matrix) {
  const Index width = std::min({kSpareVectors, matrix.rows(), matrix.cols()});
  if (width == 0) return 0;
  RowMatrix<Scalar> basis = Random(0).normal_matrix(width, matrix.cols()).template cast<Scalar>();
  RowMatrix<Scalar> range;
  Scalar norm = 0;
  for (int step = 0; step < kNormSteps; ++step) {
    Svd<Scalar> svd = subspace_step(matrix, basis, range);
    const Scalar gain = svd.values[0] - norm;
    norm = svd.values[0];
    if (gain <= kNormTolerance * norm) break;
    basis = std::move(svd.right);
  }
  return norm;
}

template <typename Scalar>
void PartialSvd<Scalar>::resize_basis(Index width, Index cols) {
  const Index added = width - basis_.rows();
  basis_.conservativeResize(width, cols);
  if (added > 0) basis_.bottomRows(added) = random_.normal_matrix(added, cols).cast<Scalar>();
}

template <typename Scalar>
Svd<Scalar> PartialSvd<Scalar>::above(const RowMatrix<Scalar>& matrix, Scalar threshold) {
  if (basis_.cols() != matrix.cols()) basis_.resize(0, matrix.cols());
  int steps = basis_.rows() == 0 ? kColdSteps : 1;
  RowMatrix<Scalar> range;
  for (Index width = width_for(rank_); is_narrow(width, matrix.rows(), matrix.cols()); width *= 2) {
    resize_basis(width, matrix.cols());
    Svd<Scalar> svd;
    for (int step = 0; step < steps; ++step) {
      svd = subspace_step(matrix, basis_, range);
      basis_ = svd.right;
    }
    if (settle_rank(svd.values, threshold)) {
      svd = leading_triplets(svd, rank_);
      svd.left = transposed_times(range, svd.left);
      return svd;
    }
    steps = kColdSteps;
  }
  Svd<Scalar> svd = svd_above(matrix, threshold);
  rank_ = std::min(most_, svd.values.size());
  if (rank_ < svd.values.size()) svd = leading_triplets(svd, rank_);
  basis_ = svd.right;
  return svd;
}

template <typename Scalar>
bool PartialSvd<Scalar>::settle_rank(const Column<Scalar>& values, Scalar threshold) {
  rank_ = std::min(most_, (values.array() > threshold).count());
  return rank_ + kSpareVectors / 2 <= values.size();
}

template <typename Scalar>
const RowMatrix<Scalar>& PartialSvd<Scalar>::basis_to_sketch(Index rows, Index cols) {
  const bool useful = basis_.rows() > 0 && is_narrow(width_for(rank_), rows, cols);
  resize_basis(useful ? width_for(rank_) : 0, cols);
  return basis_;
}

template <typename Scalar>
std::optional<Svd<Scalar>> PartialSvd<Scalar>::right_above(const Sketch<Scalar>& sketch,
                                                           Scalar threshold) {
  const auto map = orthonormalising_map(sketch.gram);
  if (!map) return std::nullopt;
  const Svd<Scalar> svd = thin_svd<Scalar>(times(*map, sketch.product));
  basis_ = svd.right;
  if (!settle_rank(svd.values, threshold)) return std::nullopt;
  return Svd<Scalar>{{}, svd.values.head(rank_), svd.right.topRows(rank_)};
}

template <typename Scalar>
void Sketch<Scalar>::add_rows(const ConstRef<Scalar>& rows, const RowMatrix<Scalar>& basis) {
  if (gram.size() == 0) {
    gram.setZero(basis.rows(), basis.rows());
    product.setZero(basis.rows(), basis.cols());
  }
  RowMatrix<Scalar> range(rows.rows(), basis.rows());
  multiply(rows, Op::plain, basis, Op::transposed, range);
  multiply(range, Op::transposed, range, Op::plain, gram, 1, 1);
  multiply(range, Op::transposed, rows, Op::plain, product, 1, 1);
}

template struct Sketch<double>;
template Svd<float> svd_above(const MatrixF&, float);
template Svd<double> svd_above(const Matrix&, double);
template float spectral_norm(const MatrixF&);
template double spectral_norm(const Matrix&);
template class PartialSvd<float>;
template class PartialSvd<double>;

}  // namespace lnrsi

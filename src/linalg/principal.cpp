#include "linalg/principal.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

/// Singular values below this share of the largest are rounding in float data.
constexpr double kNumericalZero = 1e-5;

/// A Gram matrix that was summed in float says nothing below this share of its largest value.
constexpr double kFloatGramFloor = 1e-6;
/// The spectra of text and counts fall slowly, and their steps are cheap.
constexpr int kSparseSteps = 4;

/// Unit columns keep a power step from squaring the spread of the singular values.
void make_unit_columns(MatrixF& block) {
  Eigen::RowVectorXf squares = Eigen::RowVectorXf::Zero(block.cols());
  for (const auto row : block.rowwise()) squares += row.cwiseAbs2();
  block *= squares.cwiseSqrt().cwiseMax(1e-30F).cwiseInverse().eval().asDiagonal();
}

/// The eigenpairs of a Gram matrix that stand above rounding.
EigenPairs<double> gram_pairs(Matrix gram, Index count) {
  auto pairs = symmetric_eigen(std::move(gram), count);
  const double floor = kNumericalZero * kNumericalZero * pairs.values[0];
  const Index rank = (pairs.values.array() > floor).count();
  return {pairs.values.head(rank), pairs.vectors.topRows(rank)};
}

Principal exact_directions(const MatrixF& rows, Index count) {
  const Matrix data = rows.cast<double>();
  const bool tall = data.rows() >= data.cols();
  const auto pairs =
      gram_pairs(tall ? transposed_times(data, data) : times_transposed(data, data), count);
  const Vector values = pairs.values.cwiseSqrt();
  if (tall) return {values, pairs.vectors};
  return {values, values.cwiseInverse().asDiagonal() * times(pairs.vectors, data)};
}

}  // namespace

MatrixF orthonormal_columns(const MatrixF& columns, Vector* values) {
  const auto pairs = symmetric_eigen<double>(transposed_times(columns, columns).cast<double>());
  const Index rank = (pairs.values.array() > kFloatGramFloor * pairs.values[0]).count();
  const Vector roots = pairs.values.head(rank).cwiseSqrt();
  if (values) *values = roots;
  if (rank == 0) return MatrixF(columns.rows(), 0);
  return times_transposed(
      columns,
      MatrixF((roots.cwiseInverse().asDiagonal() * pairs.vectors.topRows(rank)).cast<float>()));
}

Principal principal_directions(const SparseRows& rows, const Eigen::RowVectorXf& centre,
                               Index count, std::uint64_t seed) {
  const SparseRows columns = transposed(rows);
  MatrixF block = Random(seed).normal_matrix(rows.rows(), count).cast<float>();
  for (int step = 0; block.cols() > 0; ++step) {
    MatrixF directions = sparse_times(columns, block);
    directions.noalias() -= centre.transpose() * block.colwise().sum();
    if (step == kSparseSteps) {
      Principal found;
      found.directions = orthonormal_columns(directions, &found.values).transpose().cast<double>();
      return found;
    }
    make_unit_columns(directions);
    block = sparse_times(rows, directions);
    block.rowwise() -= (centre * directions).eval();
    block = orthonormal_columns(block);
  }
  return {Vector(), Matrix(0, rows.cols())};
}

Principal principal_directions(const MatrixF& rows, Index count, std::uint64_t seed, int steps) {
  if (std::min(rows.rows(), rows.cols()) <= count * 3 / 2) return exact_directions(rows, count);
  // A randomised range finder with power steps (Halko, Martinsson and Tropp, 2011). Random
  // signs sum the rows into `count` buckets, which costs one pass instead of a product.
  Random random(seed);
  MatrixF sketch = MatrixF::Zero(count, rows.cols());
  for (Index i = 0; i < rows.rows(); ++i) {
    for (const Index bucket : {i % count, random.below(count)}) {
      sketch.row(bucket) += static_cast<float>(random.uniform() - 0.5) * rows.row(i);
    }
  }
  const auto span_of = [&](const MatrixF& vectors) -> MatrixF {
    return exact_directions(vectors, count).directions.cast<float>();
  };
  MatrixF basis = span_of(sketch);
  if (basis.rows() == 0) return {Vector(), Matrix(0, rows.cols())};
  for (int step = 0; step < steps; ++step) {
    MatrixF coordinates = times_transposed(rows, basis);
    make_unit_columns(coordinates);
    basis = span_of(transposed_times(coordinates, rows));
  }
  const Principal inner = exact_directions(times_transposed(rows, basis), count);
  return {inner.values, times(inner.directions, Matrix(basis.cast<double>()))};
}

}  // namespace lnrsi

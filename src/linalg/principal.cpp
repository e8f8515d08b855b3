#include "linalg/principal.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace lnrsi {
namespace {

/// Singular values below this share of the largest are rounding in float data.
constexpr double kNumericalZero = 1e-5;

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

Principal principal_directions(const MatrixF& rows, Index count, std::uint64_t seed) {
  if (std::min(rows.rows(), rows.cols()) <= count * 3 / 2) return exact_directions(rows, count);
  // A randomised range finder with one power step (Halko, Martinsson and Tropp, 2011). Random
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
  MatrixF coordinates = times_transposed(rows, span_of(sketch));
  if (coordinates.cols() == 0) return {Vector(), Matrix(0, rows.cols())};
  // Unit columns keep the power step from squaring the spread of the singular values.
  coordinates *= coordinates.colwise().norm().cwiseMax(1e-30F).cwiseInverse().eval().asDiagonal();
  const MatrixF basis = span_of(transposed_times(coordinates, rows));
  const Principal inner = exact_directions(times_transposed(rows, basis), count);
  return {inner.values, times(inner.directions, Matrix(basis.cast<double>()))};
}

}  // namespace lnrsi

#include "graphs/span_directions.hpp"

#include "linalg/partial_svd.hpp"
#include "linalg/scaling.hpp"

namespace lnrsi {
namespace {

/// Z's singular values are at most about 1. Smaller ones than this are the solver's leftovers.
constexpr float kLeastSpanValue = 1e-3F;

}  // namespace

MatrixF span_directions(const MatrixF& coefficients) {
  const Svd<float> svd = svd_above(coefficients, kLeastSpanValue);
  if (svd.values.size() == 0) return MatrixF::Zero(coefficients.rows(), 1);
  return unit_rows<float>(MatrixF(svd.left * svd.values.cwiseSqrt().asDiagonal()));
}

}  // namespace lnrsi

#include "solvers/loss_step.hpp"

#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr int kSecularSteps = 50;
constexpr Index kGapRows = 256;

/// For the l2,1 loss p = g t / (t + gain), where t is the norm of the residual p o singular. So t
/// is 0 or the root of |singular o g / (t + gain)| = 1. The reciprocal of that norm is concave, so
/// Newton's method rises to the root from 0 without overshooting.
template <typename Scalar>
[[gnu::always_inline]] inline void close_strided_gap(const double* squares, const double* gains,
                                                     Index size, Scalar* gap, Index stride) {
  // What a step leaves is about the square of what it found.
  const double last_step = std::sqrt(std::numeric_limits<Scalar>::epsilon());
  double norm = 0;
  for (int step = 0; step < kSecularSteps; ++step) {
    double sum = 0;
    double slope = 0;
#pragma omp simd reduction(+ : sum, slope)
    for (Index k = 0; k < size; ++k) {
      const double inverse = 1 / (norm + gains[k]);
      const double scaled = gap[k * stride] * inverse;
      sum += squares[k] * scaled * scaled;
      slope += squares[k] * scaled * scaled * inverse;
    }
    if (sum > 1) norm += (std::sqrt(sum) - 1) * sum / slope;
    if (sum <= 1 + last_step) break;
  }
#pragma omp simd
  for (Index k = 0; k < size; ++k)
    gap[k * stride] *= static_cast<Scalar>(gains[k] / (norm + gains[k]));
}

template <typename Scalar>
LNRSI_VECTORISED void close_l21_gap(const double* squares, const double* gains, Index size,
                                    Scalar* gap, Index stride) {
  // A known stride spares the loops their gathering.
  if (stride == 1) return close_strided_gap(squares, gains, size, gap, 1);
  close_strided_gap(squares, gains, size, gap, stride);
}

}  // namespace

LossStep::LossStep(Loss loss, double fit, const Vector& singular, double penalty)
    : loss_(loss),
      squares_(singular.cwiseAbs2()),
      gains_(fit / penalty * squares_),
      shares_(Vector::Ones(singular.size())) {
  if (loss == Loss::squared) shares_ = gains_.array() / (gains_.array() + 1);
}

template <typename Scalar>
void LossStep::close(Scalar* gap, Index stride) const {
  if (loss_ != Loss::l21) {
    for (Index k = 0; k < shares_.size(); ++k) gap[k * stride] *= static_cast<Scalar>(shares_[k]);
    return;
  }
  close_l21_gap(squares_.data(), gains_.data(), gains_.size(), gap, stride);
}

template <typename Scalar>
void LossStep::close_rows(RowMatrix<Scalar>& gaps) const {
  parallel_each(gaps.rows(), kGapRows, [&](Index i) { close(gaps.row(i).data(), 1); });
}

double loss_value(Loss loss, double fit, const Vector& singular, const Matrix& gaps) {
  if (loss == Loss::exact) return 0;
  const Vector squares = (gaps * singular.asDiagonal()).rowwise().squaredNorm();
  return loss == Loss::squared ? fit / 2 * squares.sum() : fit * squares.cwiseSqrt().sum();
}

template void LossStep::close(float*, Index) const;
template void LossStep::close(double*, Index) const;
template void LossStep::close_rows(MatrixF&) const;
template void LossStep::close_rows(Matrix&) const;

}  // namespace lnrsi

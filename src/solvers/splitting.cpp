#include "solvers/splitting.hpp"

#include <algorithm>
#include <bit>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Residuals within this factor of each other count as balanced.
constexpr double kResidualImbalance = 4;
constexpr double kLargestPenaltyChange = 10;
/// Coefficients and multipliers have no unit, so a norm this small is zero.
constexpr double kNegligibleSquaredNorm = 1e-12;

template <typename Scalar>
LNRSI_VECTORISED void shrink_each_to_side(Scalar* values, const Scalar* cost, Scalar scale,
                                          Index size) {
#pragma omp simd
  for (Index i = 0; i < size; ++i) values[i] = shrink_to_side(values[i], scale * cost[i]);
}

}  // namespace

template <typename Scalar>
void shrink_to_sides(RowMatrix<Scalar>& values, const RowMatrix<Scalar>& cost, double penalty) {
  shrink_each_to_side(values.data(), cost.data(), static_cast<Scalar>(1 / penalty), values.size());
}

template void shrink_to_sides(MatrixF&, const MatrixF&, double);
template void shrink_to_sides(Matrix&, const Matrix&, double);

StepNorms& StepNorms::operator+=(const StepNorms& other) {
  copy += other.copy;
  copy_change += other.copy_change;
  multiplier += other.multiplier;
  multiplier_change += other.multiplier_change;
  return *this;
}

double StepNorms::primal() const {
  return std::sqrt(multiplier_change / std::max(copy, kNegligibleSquaredNorm));
}

double StepNorms::dual(double penalty) const {
  const double square = penalty * penalty;
  return std::sqrt(square * copy_change /
                   std::max({square * multiplier, copy, kNegligibleSquaredNorm}));
}

double StepNorms::balanced(double penalty) const {
  const double ratio = primal() / dual(penalty);
  if (!(ratio > kResidualImbalance || ratio < 1 / kResidualImbalance)) return penalty;
  return penalty * std::clamp(std::sqrt(ratio), 1 / kLargestPenaltyChange, kLargestPenaltyChange);
}

bool measures_residuals(const DenseSchedule& schedule, int iteration) {
  return iteration == schedule.iterations ||
         (schedule.tolerance > 0 && iteration % kResidualInterval == 0);
}

bool adapts_penalty(const DenseSchedule& schedule, int iteration) {
  const auto checks = static_cast<unsigned>(iteration / kResidualInterval);
  // Checks 1, 2, 3, 4, 6, 8, 12, 16 and so on.
  return schedule.tolerance > 0 &&
         (std::has_single_bit(checks) || (checks % 3 == 0 && std::has_single_bit(checks / 3)));
}

bool record_residuals(Convergence& convergence, const DenseSchedule& schedule, int iteration,
                      double primal, double dual) {
  convergence.iterations = iteration;
  convergence.primal_residual = primal;
  convergence.dual_residual = dual;
  convergence.history.push_back(primal);
  if (!std::isfinite(primal + dual)) {
    convergence.status = Status::breakdown;
    return true;
  }
  if (schedule.tolerance == 0) {
    convergence.status = Status::planned_stop;
  } else if (std::max(primal, dual) <= schedule.tolerance) {
    convergence.status = Status::converged;
    return true;
  } else {
    convergence.status = Status::iteration_limit;
  }
  return iteration >= schedule.iterations;
}

}  // namespace lnrsi

#include "representation/local_program.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/vectorised.hpp"

namespace lnrsi {
namespace {

/// A pivot this small against its diagonal entry means that the variable adds nothing new.
constexpr double kDependentPivot = 1e-14;

/// descent = g - H z, and 0 on the free variables.
LNRSI_VECTORISED void steepest_descent(const double* hessian, const double* gain, const double* z,
                                       const int* free, Index count, Index size, double* descent) {
  std::copy_n(gain, size, descent);
  for (Index a = 0; a < count; ++a) {
    const double* row = hessian + free[a] * size;
    const double weight = z[free[a]];
#pragma omp simd
    for (Index j = 0; j < size; ++j) descent[j] -= weight * row[j];
  }
  for (Index a = 0; a < count; ++a) descent[free[a]] = 0;
}

}  // namespace

NonnegativeProgram::NonnegativeProgram(Index size)
    : hessian(size, size),
      gain(size),
      z_(size),
      descent_(size),
      trial_(size),
      factor_(size, size),
      forward_(size) {
  free_.reserve(size);
  kept_.reserve(size);
}

bool NonnegativeProgram::extend_factor(int variable) {
  const Index count = std::ssize(free_);
  double pivot = hessian(variable, variable);
  double forward = gain[variable];
  for (Index a = 0; a < count; ++a) {
    double entry = hessian(variable, free_[a]);
    for (Index b = 0; b < a; ++b) entry -= factor_(a, b) * factor_(count, b);
    entry *= factor_(a, a);
    factor_(count, a) = entry;
    pivot -= entry * entry;
    forward -= entry * forward_[a];
  }
  if (!(pivot > kDependentPivot * hessian(variable, variable))) return false;
  factor_(count, count) = 1 / std::sqrt(pivot);
  forward_[count] = forward * factor_(count, count);
  free_.push_back(variable);
  return true;
}

void NonnegativeProgram::solve_free() {
  const Index count = std::ssize(free_);
  trial_.head(count) = forward_.head(count);
  for (Index a = count - 1; a >= 0; --a) {
    const double value = trial_[a] *= factor_(a, a);
    for (Index b = 0; b < a; ++b) trial_[b] -= factor_(a, b) * value;
  }
}

void NonnegativeProgram::move_to_free_optimum() {
  while (true) {
    solve_free();
    const Index count = std::ssize(free_);
    double step = 1;
    Index blocking = -1;
    for (Index a = 0; a < count; ++a) {
      const double now = z_[free_[a]];
      if (trial_[a] >= 0 || now > step * (now - trial_[a])) continue;
      step = now / (now - trial_[a]);
      blocking = a;
    }
    for (Index a = 0; a < count; ++a) z_[free_[a]] += step * (trial_[a] - z_[free_[a]]);
    if (blocking < 0) return;
    // The factor's rows before the variable that hit zero still hold.
    z_[free_[blocking]] = 0;
    kept_.assign(free_.begin() + blocking + 1, free_.end());
    free_.resize(blocking);
    for (const int variable : kept_) {
      if (!extend_factor(variable)) z_[variable] = 0;
    }
  }
}

NonnegativeProgram::Outcome NonnegativeProgram::solve(double tolerance, int max_steps,
                                                      bool mostly_positive) {
  z_.setZero();
  free_.clear();
  const double scale = gain.cwiseAbs().maxCoeff();
  Outcome outcome;
  if (mostly_positive) {
    for (int variable = 0; variable < z_.size(); ++variable) extend_factor(variable);
    ++outcome.steps;
    move_to_free_optimum();
  }
  while (scale > 0) {
    steepest_descent(hessian.data(), gain.data(), z_.data(), free_.data(), std::ssize(free_),
                     z_.size(), descent_.data());
    Index best = 0;
    outcome.violation = std::max(0.0, descent_.maxCoeff(&best) / scale);
    if (outcome.violation <= tolerance || outcome.steps == max_steps) break;
    if (!extend_factor(static_cast<int>(best))) break;
    ++outcome.steps;
    move_to_free_optimum();
  }
  z_ = z_.cwiseMax(0);
  outcome.objective = -gain.dot(z_) / 2;
  return outcome;
}

}  // namespace lnrsi

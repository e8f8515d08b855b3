#include "solvers/local_program.hpp"

#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// A pivot this small against its diagonal entry means that the variable adds nothing new.
constexpr double kDependentPivot = 1e-14;
constexpr Index kLeastRoom = 40;

/// descent = g - H z, and 0 on the free variables.
LNRSI_VECTORISED void steepest_descent(const double* hessian, Index stride, const double* gain,
                                       const double* z, const int* free, Index count, Index size,
                                       double* descent) {
  std::copy_n(gain, size, descent);
  for (Index a = 0; a < count; ++a) {
    const double* row = hessian + free[a] * stride;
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
      size_(size),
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
  const double* const products = &hessian(variable, 0);
  double* const row = &factor_(count, 0);
  // Rows go in pairs, whose sums do not wait on each other. The last pair may be one row twice.
  for (Index a = 0; a < count; a += 2) {
    const Index next = std::min(a + 1, count - 1);
    const double* const upper = &factor_(a, 0);
    const double* const lower = &factor_(next, 0);
    double first = products[free_[a]];
    double second = products[free_[next]];
    // A vector load would wait for the single entries that were just stored.
#pragma omp simd if (simd : false)
    for (Index b = 0; b < a; ++b) {
      first -= upper[b] * row[b];
      second -= lower[b] * row[b];
    }
    first = row[a] = first * upper[a];
    pivot -= first * first;
    forward -= first * forward_[a];
    if (next == a) break;
    second = row[next] = (second - lower[a] * first) * lower[next];
    pivot -= second * second;
    forward -= second * forward_[next];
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
  double* const trial = trial_.data();
  Index a = count - 1;
  // In pairs and without vectors, as in extend_factor.
  for (; a > 0; a -= 2) {
    const double* const lower = &factor_(a, 0);
    const double* const upper = &factor_(a - 1, 0);
    const double last = trial[a] *= lower[a];
    const double before = trial[a - 1] = (trial[a - 1] - lower[a - 1] * last) * upper[a - 1];
#pragma omp simd if (simd : false)
    for (Index b = 0; b < a - 1; ++b) trial[b] = trial[b] - lower[b] * last - upper[b] * before;
  }
  if (a == 0) trial[0] *= factor_(0, 0);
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

void NonnegativeProgram::free_all() {
  z_.setZero();
  free_.clear();
  for (int variable = 0; variable < size_; ++variable) extend_factor(variable);
  move_to_free_optimum();
}

NonnegativeProgram::Outcome NonnegativeProgram::resume(double descent, int max_steps) {
  Outcome outcome;
  while (size_ > 0) {
    steepest_descent(hessian.data(), hessian.cols(), gain.data(), z_.data(), free_.data(),
                     std::ssize(free_), size_, descent_.data());
    Index best = 0;
    outcome.violation = std::max(0.0, descent_.head(size_).maxCoeff(&best));
    if (outcome.violation <= descent || outcome.steps >= max_steps) break;
    if (!extend_factor(static_cast<int>(best))) break;
    ++outcome.steps;
    move_to_free_optimum();
  }
  z_.head(size_) = solution().cwiseMax(0);
  outcome.objective = -gain.head(size_).dot(solution()) / 2;
  return outcome;
}

NonnegativeProgram::Outcome NonnegativeProgram::solve(double tolerance, int max_steps,
                                                      bool mostly_positive) {
  z_.setZero();
  free_.clear();
  if (mostly_positive) free_all();
  const int first_steps = mostly_positive ? 1 : 0;
  const double scale = gain.cwiseAbs().maxCoeff();
  Outcome outcome = resume(tolerance * scale, max_steps - first_steps);
  outcome.steps += first_steps;
  if (scale > 0) outcome.violation /= scale;
  return outcome;
}

void NonnegativeProgram::clear() {
  size_ = 0;
  free_.clear();
}

Index NonnegativeProgram::add_variable() {
  if (size_ == z_.size()) {
    const Index room = size_ + size_ / 2 + kLeastRoom;
    for (Matrix* square : {&hessian, &factor_}) square->conservativeResize(room, room);
    for (Vector* line : {&gain, &z_, &descent_, &trial_, &forward_}) line->conservativeResize(room);
  }
  z_[size_] = 0;
  return size_++;
}

const std::vector<int>& NonnegativeProgram::drop_unused() {
  new_numbers_.assign(size_, -1);
  for (const int variable : free_) new_numbers_[variable] = 0;
  kept_.clear();
  for (int variable = 0; variable < size_; ++variable) {
    if (new_numbers_[variable] < 0) continue;
    new_numbers_[variable] = static_cast<int>(kept_.size());
    kept_.push_back(variable);
  }
  for (int& variable : free_) variable = new_numbers_[variable];
  size_ = std::ssize(kept_);
  for (Index a = 0; a < size_; ++a) {
    if (kept_[a] == a) continue;
    gain[a] = gain[kept_[a]];
    z_[a] = z_[kept_[a]];
    for (Index b = 0; b <= a; ++b) hessian(a, b) = hessian(b, a) = hessian(kept_[a], kept_[b]);
  }
  return kept_;
}

}  // namespace lnrsi

#include "rpca/error_step.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "base/random.hpp"
#include "base/vectorised.hpp"
#include "linalg/proximal.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// At first, only what is this many times the typical size counts as an error.
constexpr double kFirstErrorSize = 4;
/// t falls only while the dual residual is at most this many times the primal one, or has met its
/// tolerance. Letting it fall at every step freezes at a feasible point that is not optimal.
constexpr double kResidualBalance = 10;
/// With this few unknowns for each entry, the feasible point is the optimum, so t may hurry.
constexpr double kSureRecovery = 0.15;
constexpr double kHurriedBalance = 1000;
/// t is too small if the dual residual is this many times the primal one, and has not halved in
/// this many steps. Then it rises again, and never hurries.
constexpr double kOvershootBalance = 100;
constexpr int kStalledSteps = 5;
/// Within this many tolerances the dual residual is left to settle on its own.
constexpr double kNearlySettled = 4;
constexpr double kThresholdFactor = 0.5;
/// By then t is below the rounding error of the data.
constexpr int kMostReductions = 50;
/// The objective's error is second order in the dual residual.
constexpr double kDualToleranceFactor = 3;
/// Keeps the squares of the very largest errors finite.
constexpr double kLargestResidual = 1e140;
constexpr Index kSizeSample = 4096;

/// Replaces the row by X - L + t Y, clamped; missing entries are free, so they get zero.
LNRSI_VECTORISED double clamped_residual(double limit, Index d, double* row, const double* low_rank,
                                         const double* dual) {
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (Index j = 0; j < d; ++j) {
    const double residual = clamp_magnitude(row[j] - low_rank[j] + dual[j], limit);
    row[j] = std::isnan(row[j]) ? 0 : residual;
    squares += row[j] * row[j];
  }
  return squares;
}

LNRSI_VECTORISED StepSums advance_state(double factor, double limit, Index d,
                                        const double* residual, const double* low_rank,
                                        double* dual, double* target) {
  double primal = 0;
  double change = 0;
  double squares = 0;
  double errors = 0;
#pragma omp simd reduction(+ : primal, change, squares, errors)
  for (Index j = 0; j < d; ++j) {
    const double next = factor * residual[j];
    const double gap = next - dual[j];
    const double moved = low_rank[j] + next - target[j];
    target[j] = low_rank[j] + gap + next;
    dual[j] = next;
    primal += gap * gap;
    change += moved * moved;
    squares += next * next;
    errors += std::abs(next) >= limit ? 1.0 : 0.0;
  }
  return {primal, change, squares, errors};
}

}  // namespace

StepSums error_step(ErrorNorm norm, double limit, Index d, double* row, const double* low_rank,
                    double* dual, double* target) {
  const bool by_entry = norm == ErrorNorm::l1;
  const double length =
      std::sqrt(clamped_residual(by_entry ? limit : kLargestResidual, d, row, low_rank, dual));
  const double factor = by_entry || length <= limit ? 1 : limit / length;
  StepSums sums = advance_state(factor, limit, d, row, low_rank, dual, target);
  // Whole rows are not recovered exactly, so the l2,1 model never hurries.
  if (!by_entry) sums.errors = static_cast<double>(d);
  return sums;
}

double first_threshold(double weight) { return kFirstErrorSize / weight; }

Pace::Pace(double tolerance)
    : tolerance_(tolerance),
      dual_tolerance_(kDualToleranceFactor * std::sqrt(tolerance)),
      patience_(kStalledSteps) {}

double Pace::observe(const StepSums& sums, double size, double freedom) {
  constexpr double kTiny = std::numeric_limits<double>::min();
  primal_ = std::sqrt(sums.primal) / std::max(size, kTiny);
  // A multiplier that is itself within the tolerance of zero has nothing left to settle.
  dual_ = std::sqrt(sums.change) /
          std::max({std::sqrt(sums.dual), size * tolerance_ / dual_tolerance_, kTiny});
  if (converged()) return 1;
  const double balance = freedom < kSureRecovery && !overshot_ ? kHurriedBalance : kResidualBalance;
  if (dual_ <= std::max(dual_tolerance_, balance * primal_)) {
    stalled_steps_ = 0;
    if (reductions_ == kMostReductions) return 1;
    ++reductions_;
    return kThresholdFactor;
  }
  if (stalled_steps_ == 0 || dual_ < dual_before_stall_ / 2) {
    stalled_steps_ = 0;
    dual_before_stall_ = dual_;
  }
  const double tolerable = std::max(kOvershootBalance * primal_, kNearlySettled * dual_tolerance_);
  if (++stalled_steps_ <= patience_ || dual_ <= tolerable) return 1;
  overshot_ = true;
  stalled_steps_ = 0;
  ++patience_;  // Changes grow rarer, so that they cannot cycle.
  --reductions_;
  return 1 / kThresholdFactor;
}

LNRSI_VECTORISED void rescale_state(double factor, Index count, double* dual, double* target) {
#pragma omp simd
  for (Index j = 0; j < count; ++j) {
    target[j] -= (1 - factor) * dual[j];
    dual[j] *= factor;
  }
}

double typical_size(const Points& points, ErrorNorm norm) {
  const Index d = points.cols();
  const Index total = norm == ErrorNorm::l1 ? points.rows() * d : points.rows();
  std::vector<double> sizes;
  const auto add = [&](Index i) {
    double size = 0;
    if (norm == ErrorNorm::l1) {
      size = std::abs(points(i / d, i % d));
    } else {
      const Matrix row = points.middle_rows(i, 1).copy<double>();
      size = Matrix(row.array().isNaN().select(0, row)).stableNorm();
    }
    if (std::isnormal(size)) sizes.push_back(size);
  };
  if (total > kSizeSample) {
    Random random(0);
    for (Index draw = 0; draw < kSizeSample; ++draw) add(random.below(total));
  }
  if (sizes.empty()) {
    for (Index i = 0; i < total; ++i) add(i);
  }
  return sizes.empty() ? 1 : median_of(std::move(sizes));
}

}  // namespace lnrsi

#pragma once

#include <cmath>
#include <vector>

#include "base/job.hpp"
#include "solvers/dense.hpp"

// What the solvers behind solve_dense share.
namespace lnrsi {

inline constexpr double kOverRelaxation = 1.6;
/// ADMM looks at its residuals once in this many iterations.
inline constexpr int kResidualInterval = 10;

/// The proximal step of one coefficient's cost: shrink by it, but never past zero from its side.
template <typename Scalar>
[[nodiscard]] inline Scalar shrink_to_side(Scalar value, Scalar cost) {
  const Scalar shrunk = value - cost;
  return shrunk * std::copysign(Scalar{1}, cost) > 0 ? shrunk : Scalar{0};
}

/// The same for each entry, with the cost divided by `penalty`.
template <typename Scalar>
void shrink_to_sides(RowMatrix<Scalar>& values, const RowMatrix<Scalar>& cost, double penalty);

/// The squared norms from which ADMM's relative residuals follow, for one step of its copies.
struct StepNorms {
  double copy = 0;
  double copy_change = 0;
  double multiplier = 0;  ///< Divided by the penalty, as is its change.
  double multiplier_change = 0;

  StepNorms& operator+=(const StepNorms& other);
  /// How far the copies are from the matrix that they copy.
  [[nodiscard]] double primal() const;
  /// How far stationarity is from holding.
  [[nodiscard]] double dual(double penalty) const;
  /// The penalty that brings the two residuals closer, or the same one if they are close enough.
  [[nodiscard]] double balanced(double penalty) const;
};

/// The rows of a matrix that one task takes in a step that goes entry by entry.
template <typename Scalar>
[[nodiscard]] Index rows_per_step(const RowMatrix<Scalar>& matrix) {
  constexpr Index kEntries = 1U << 15U;
  return 1 + kEntries / (1 + matrix.cols());
}

/// A copy of ADMM's free matrix that carries one term of the objective.
template <typename Scalar>
struct MatrixCopy {
  RowMatrix<Scalar> value;
  RowMatrix<Scalar> multiplier;  ///< Divided by the penalty.

  /// One over-relaxed step towards `free`. The norms are only worked out when `measured`.
  template <typename Shrink>
  StepNorms follow(const RowMatrix<Scalar>& free, RowMatrix<Scalar>& next, bool measured,
                   const Shrink& shrink) {
    const Index rows = rows_per_step(free);
    std::vector<StepNorms> parts(1 + free.rows() / rows);
    next.resizeLike(free);
    const auto each_block = [&](const auto& step) {
      parallel_blocks(free.rows(), rows, [&](Index first, Index count) {
        const auto old = value.middleRows(first, count);
        step(old,
             old + static_cast<Scalar>(kOverRelaxation) * (free.middleRows(first, count) - old),
             multiplier.middleRows(first, count), next.middleRows(first, count),
             parts[first / rows]);
      });
    };
    each_block([](auto, const auto& relaxed, auto dual, auto fresh, StepNorms&) {
      fresh = dual += relaxed;
    });
    shrink(next);
    each_block([&](auto old, const auto& relaxed, auto dual, auto fresh, StepNorms& part) {
      dual -= fresh;
      if (!measured) return;
      part = {fresh.squaredNorm(), (fresh - old).squaredNorm(), dual.squaredNorm(),
              (relaxed - fresh).squaredNorm()};
    });
    StepNorms norms;
    for (const StepNorms& part : parts) norms += part;
    value.swap(next);
    return norms;
  }
};

/// Whether ADMM measures its residuals in this iteration, counted from 1.
[[nodiscard]] bool measures_residuals(const DenseSchedule& schedule, int iteration);
/// Whether it may also change its penalty. It does so ever more rarely, which lets it converge.
[[nodiscard]] bool adapts_penalty(const DenseSchedule& schedule, int iteration);

/// Records the residuals of an iteration and the status, were it the last. True when it is.
bool record_residuals(Convergence& convergence, const DenseSchedule& schedule, int iteration,
                      double primal, double dual);

// Each sets everything in `solution`, except that of the objective it gives only a nuclear norm.
template <typename Scalar>
void frobenius_admm(const DenseProblem<Scalar>& problem, const DenseSchedule& schedule,
                    DenseSolution<Scalar>& solution);
template <typename Scalar>
void nuclear_admm(const DenseProblem<Scalar>& problem, const DenseSchedule& schedule,
                  DenseSolution<Scalar>& solution);
template <typename Scalar>
void ladmap(const DenseProblem<Scalar>& problem, const DenseSchedule& schedule,
            DenseSolution<Scalar>& solution);

}  // namespace lnrsi

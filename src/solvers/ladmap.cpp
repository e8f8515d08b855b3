#include <algorithm>
#include <utility>

#include "base/job.hpp"
#include "linalg/proximal.hpp"
#include "solvers/loss_step.hpp"
#include "solvers/splitting.hpp"

// The linearised alternating direction method with adaptive penalty (Lin, Liu and Su, 2011), under
// the constraints  Z U + P = U  and  Z = C.  Stating the first in the basis U rather than on the
// points leaves the optimum as it is, and keeps the step length free of their condition number.
namespace lnrsi {
namespace {

/// Just above the squared norm of Z -> (Z U, Z).
constexpr double kLadmapCurvature = 1.02 * 2;
constexpr double kLadmapGrowth = 1.9;
constexpr double kLadmapFirstPenalty = 0.1;
constexpr double kLadmapLastPenalty = 1e10;
/// The penalty grows only while the dual residual is below this share of the primal. Growing it at
/// every step would freeze the iterates at a feasible point that is not optimal.
constexpr double kLadmapSettled = 1;

}  // namespace

template <typename Scalar>
void ladmap(const DenseProblem<Scalar>& problem, const DenseSchedule& schedule,
            DenseSolution<Scalar>& solution) {
  using Dense = RowMatrix<Scalar>;
  const Dense& basis = problem.basis;
  const Index n = basis.rows();
  const double scale = std::sqrt(std::max<double>(1, basis.cols()));
  solution = {Dense::Zero(n, n), Dense::Zero(n, n), Dense(), Dense::Zero(n, basis.cols())};
  Dense& sided = solution.coefficients;
  Dense free = Dense::Zero(n, n);
  Dense gaps = Dense::Zero(n, basis.cols());
  Dense violation = -basis;
  Dense next;
  PartialSvd<Scalar> warm;
  double penalty = kLadmapFirstPenalty;
  for (int iteration = 1;; ++iteration) {
    check_interrupt();
    const auto mu = static_cast<Scalar>(penalty);
    const auto length = static_cast<Scalar>(1 / (kLadmapCurvature * penalty));
    next = times_transposed(Dense(mu * violation - solution.loss_multiplier), basis);
    next = free - length * (next + solution.cost_multiplier + mu * (free - sided));
    if (problem.low_rank == LowRank::nuclear) {
      solution.rank_multiplier = next;
      solution.convergence.objective = shrink_singular_values(next, length, warm);
      solution.rank_multiplier = (solution.rank_multiplier - next) / length;
    } else {
      next /= 1 + length;
    }
    const double free_step = kLadmapCurvature * (next - free).squaredNorm();
    free.swap(next);

    const Dense unexplained = basis - times(free, basis);
    Dense closed = unexplained + solution.loss_multiplier / mu;
    LossStep(problem.loss, problem.fit, problem.singular, penalty).close_rows(closed);
    violation = solution.loss_multiplier / mu - closed;
    next = free + solution.cost_multiplier / mu;
    shrink_to_sides(next, problem.cost, penalty);
    const double copy_step =
        (unexplained + violation - gaps).squaredNorm() + (next - sided).squaredNorm();
    gaps = unexplained + violation;
    sided.swap(next);
    solution.loss_multiplier = mu * closed;
    solution.cost_multiplier += mu * (free - sided);

    const double primal = std::sqrt(violation.squaredNorm() + (free - sided).squaredNorm()) / scale;
    const double dual = penalty * std::sqrt(std::max(free_step, copy_step)) / scale;
    if (record_residuals(solution.convergence, schedule, iteration, primal, dual)) return;
    if (dual < kLadmapSettled * primal) {
      penalty = std::min(kLadmapLastPenalty, kLadmapGrowth * penalty);
    }
  }
}

template void ladmap(const DenseProblem<float>&, const DenseSchedule&, DenseSolution<float>&);
template void ladmap(const DenseProblem<double>&, const DenseSchedule&, DenseSolution<double>&);

}  // namespace lnrsi

#include <utility>

#include "base/job.hpp"
#include "linalg/proximal.hpp"
#include "solvers/loss_step.hpp"
#include "solvers/splitting.hpp"

// A free matrix takes the exact step on the loss. Two copies of it carry the nuclear norm and the
// cost, and ADMM draws the three together.
namespace lnrsi {

template <typename Scalar>
void nuclear_admm(const DenseProblem<Scalar>& problem, const DenseSchedule& schedule,
                  DenseSolution<Scalar>& solution) {
  const Index n = problem.basis.rows();
  for (auto* part :
       {&solution.coefficients, &solution.cost_multiplier, &solution.rank_multiplier}) {
    if (part->rows() != n) part->setZero(n, n);
  }
  MatrixCopy<Scalar> low_rank{solution.coefficients, std::move(solution.rank_multiplier)};
  MatrixCopy<Scalar> sided{std::move(solution.coefficients), std::move(solution.cost_multiplier)};
  double penalty = 1;
  const auto set_penalty = [&](double value) {
    low_rank.multiplier *= static_cast<Scalar>(penalty / value);
    sided.multiplier *= static_cast<Scalar>(penalty / value);
    penalty = value;
  };
  set_penalty(schedule.penalty);

  Convergence convergence;
  PartialSvd<Scalar> warm;
  RowMatrix<Scalar> free;
  RowMatrix<Scalar> scratch;
  RowMatrix<Scalar> correction;
  for (int iteration = 1;; ++iteration) {
    check_interrupt();
    free = (low_rank.value - low_rank.multiplier + sided.value - sided.multiplier) / 2;
    correction = problem.basis - times(free, problem.basis);
    LossStep(problem.loss, problem.fit, problem.singular, 2 * penalty).close_rows(correction);
    free += times_transposed(correction, problem.basis);

    const bool measured = measures_residuals(schedule, iteration);
    StepNorms norms = low_rank.follow(free, scratch, measured, [&](RowMatrix<Scalar>& matrix) {
      convergence.objective =
          shrink_singular_values(matrix, static_cast<Scalar>(1 / penalty), warm);
    });
    norms += sided.follow(free, scratch, measured, [&](RowMatrix<Scalar>& matrix) {
      shrink_to_sides(matrix, problem.cost, penalty);
    });
    if (!measured) continue;
    if (record_residuals(convergence, schedule, iteration, norms.primal(), norms.dual(penalty))) {
      break;
    }
    if (adapts_penalty(schedule, iteration)) set_penalty(norms.balanced(penalty));
  }
  correction *= static_cast<Scalar>(2 * penalty);
  set_penalty(1);
  solution = {std::move(sided.value), std::move(sided.multiplier), std::move(low_rank.multiplier),
              std::move(correction), std::move(convergence)};
}

template void nuclear_admm(const DenseProblem<float>&, const DenseSchedule&, DenseSolution<float>&);
template void nuclear_admm(const DenseProblem<double>&, const DenseSchedule&,
                           DenseSolution<double>&);

}  // namespace lnrsi

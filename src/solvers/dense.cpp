#include "solvers/dense.hpp"

#include <algorithm>
#include <limits>

#include "base/job.hpp"
#include "base/vectorised.hpp"
#include "linalg/products.hpp"
#include "solvers/loss_step.hpp"
#include "solvers/splitting.hpp"

namespace lnrsi {
namespace {

constexpr Index kCostRows = 64;

template <typename Scalar>
LNRSI_VECTORISED void cosines_to_costs(Scalar* values, Index size, Scalar locality, bool flip) {
  // The cosines of orthogonal points are rounding noise, which must not choose their sign.
  const Scalar flip_below = flip ? -100 * std::numeric_limits<Scalar>::epsilon() : Scalar{-2};
#pragma omp simd
  for (Index i = 0; i < size; ++i) {
    const Scalar sign = values[i] < flip_below ? -1 : 1;
    const Scalar square = 2 - 2 * sign * values[i];
    values[i] = sign * (locality * std::sqrt(square > 0 ? square : Scalar{0}));
  }
}

template <typename Scalar>
LNRSI_VECTORISED Scalar separable_terms(const Scalar* coefficients, const Scalar* cost, Index size,
                                        Scalar square_weight) {
  Scalar sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < size; ++i) {
    sum += coefficients[i] * (cost[i] + square_weight * coefficients[i]);
  }
  return sum;
}

template <typename Scalar>
double objective_but_nuclear_norm(const DenseProblem<Scalar>& problem,
                                  const RowMatrix<Scalar>& coefficients) {
  const RowMatrix<Scalar> gaps = problem.basis - times(coefficients, problem.basis);
  double sum =
      loss_value(problem.loss, problem.fit, problem.singular, gaps.template cast<double>());
  const Scalar square_weight = problem.low_rank == LowRank::frobenius ? 0.5 : 0;
  for (Index i = 0; i < coefficients.rows(); ++i) {
    sum += separable_terms(coefficients.row(i).data(), problem.cost.row(i).data(),
                           coefficients.cols(), square_weight);
  }
  return sum;
}

}  // namespace

template <typename Scalar>
RowMatrix<Scalar> locality_cost(const RowMatrix<Scalar>& basis, const Vector& singular, double fit,
                                double locality, Signs signs) {
  const Index n = basis.rows();
  const Vector gains = fit * singular.cwiseAbs2();
  const Vector weights = (gains.array() / (gains.array() + 1)).sqrt();
  RowMatrix<Scalar> shape = basis * weights.cast<Scalar>().asDiagonal();
  for (auto point : shape.rowwise()) point.normalize();
  RowMatrix<Scalar> cost(n, n);
  parallel_blocks(n, kCostRows, [&](Index first, Index count) {
    multiply(shape.middleRows(first, count), Op::plain, shape, Op::transposed,
             cost.middleRows(first, count));
    cosines_to_costs(cost.row(first).data(), count * n, static_cast<Scalar>(locality),
                     signs == Signs::flipped);
  });
  cost.diagonal().setZero();
  return cost;
}

template <typename Scalar>
DenseSolution<Scalar> solve_dense(const DenseProblem<Scalar>& problem,
                                  const DenseSchedule& schedule, DenseSolution<Scalar> start) {
  if (schedule.solver == Solver::ladmap) {
    ladmap(problem, schedule, start);
  } else if (problem.low_rank == LowRank::nuclear) {
    nuclear_admm(problem, schedule, start);
  } else {
    frobenius_admm(problem, schedule, start);
  }
  start.convergence.objective += objective_but_nuclear_norm(problem, start.coefficients);
  return start;
}

double dense_matrices(LowRank low_rank, Solver solver) {
  // A full singular value decomposition takes 7 with its workspace.
  if (low_rank == LowRank::nuclear) return solver == Solver::admm ? 14 : 13;
  return solver == Solver::admm ? 3 : 6;
}

template MatrixF locality_cost(const MatrixF&, const Vector&, double, double, Signs);
template Matrix locality_cost(const Matrix&, const Vector&, double, double, Signs);
template DenseSolution<float> solve_dense(const DenseProblem<float>&, const DenseSchedule&,
                                          DenseSolution<float>);
template DenseSolution<double> solve_dense(const DenseProblem<double>&, const DenseSchedule&,
                                           DenseSolution<double>);

}  // namespace lnrsi

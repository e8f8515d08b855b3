#pragma once

#include "linalg/decompositions.hpp"
#include "lnrsi/parameters.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

// The LNRSI objective over a dense n x n matrix, in float or double. Points are rows, so the
// coefficients C act from the left: Y is about CY. docs/method.md derives the solvers.
namespace lnrsi {

/// minimise R(C) + <cost, C> + loss((I - C) basis diag(singular)), each entry of C keeping the sign
/// of its cost.
template <typename Scalar>
struct DenseProblem {
  RowMatrix<Scalar> basis;  ///< n x r: the points' left singular vectors.
  Vector singular;          ///< Their r singular values. Positive, unless the loss is squared.
  /// n x n: locality times S o W. The sign bit is S, so -0.0 is a free negative coefficient.
  RowMatrix<Scalar> cost;
  LowRank low_rank = LowRank::frobenius;
  Loss loss = Loss::squared;
  double fit = 1;
};

struct DenseSchedule {
  Solver solver = Solver::admm;
  /// ADMM's penalty. It adapts when there is a tolerance, and is otherwise fixed.
  double penalty = 10;
  int iterations = 40;
  /// At 0 the solver runs exactly `iterations`, and ends as Status::planned_stop.
  double tolerance = 0;
};

template <typename Scalar>
struct DenseSolution {
  RowMatrix<Scalar> coefficients;  ///< C: row i represents point i.
  /// n x n: a subgradient of the cost and the sign constraint at C.
  RowMatrix<Scalar> cost_multiplier;
  /// n x n: a subgradient of the nuclear norm at C. Empty in the Frobenius form, where it is C.
  RowMatrix<Scalar> rank_multiplier;
  /// n x r: a subgradient of the loss with respect to (I - C) basis.
  RowMatrix<Scalar> loss_multiplier;
  Convergence convergence;
};

/// Whether a point may use the opposite of another, when that is nearer.
enum class Signs { positive, flipped };

/// The default cost: `locality` times the chord distance between the unit rows of the basis, after
/// scaling direction i by sqrt(g / (g + 1)) with g = fit * singular[i]^2.
template <typename Scalar>
[[nodiscard]] RowMatrix<Scalar> locality_cost(const RowMatrix<Scalar>& basis,
                                              const Vector& singular, double fit, double locality,
                                              Signs signs = Signs::positive);

/// ADMM continues from `start` if one is given: the solution of any problem on the same points,
/// whose memory it reuses. LADMAP always starts from zero.
template <typename Scalar>
[[nodiscard]] DenseSolution<Scalar> solve_dense(const DenseProblem<Scalar>& problem,
                                                const DenseSchedule& schedule = {},
                                                DenseSolution<Scalar> start = {});

/// How many n x n matrices solve_dense holds at its peak, the cost included.
[[nodiscard]] double dense_matrices(LowRank low_rank, Solver solver);

}  // namespace lnrsi

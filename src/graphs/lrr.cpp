#include "graphs/lrr.hpp"

#include <utility>

#include "base/job.hpp"
#include "base/text.hpp"
#include "graphs/affinity.hpp"
#include "graphs/row_space.hpp"
#include "graphs/strongest.hpp"
#include "linalg/proximal.hpp"
#include "linalg/scaling.hpp"
#include "linalg/sparse.hpp"
#include "solvers/loss_step.hpp"
#include "solvers/splitting.hpp"

// An optimal Z is W U^T, for the points' left singular vectors U and an n x r matrix W with the
// same nuclear norm. So nothing here is n x n.
namespace lnrsi {
namespace {

/// Any tighter tolerance is solved in double precision.
constexpr double kLrrTolerance = 1e-4;
constexpr int kLrrIterations = 1000;
constexpr double kLrrPenalty = 1;
/// Singular values of Z are at most about 1. Smaller ones than this take no part in the affinity.
constexpr double kLrrFloor = 1e-4;

/// Minimises |W|_* + fit |(U - W) diag(singular)|_2,1 by ADMM, with exact steps on both terms.
template <typename Scalar>
Matrix solve_l21_lrr(const RowSpace& space, double fit, const DenseSchedule& schedule,
                     Convergence& convergence) {
  using Dense = RowMatrix<Scalar>;
  const Dense basis = space.basis.cast<Scalar>();
  MatrixCopy<Scalar> low_rank{Dense::Zero(basis.rows(), basis.cols()),
                              Dense::Zero(basis.rows(), basis.cols())};
  PartialSvd<Scalar> warm;
  Dense free(basis.rows(), basis.cols());
  Dense scratch;
  double penalty = schedule.penalty;
  for (int iteration = 1;; ++iteration) {
    const LossStep loss(Loss::l21, fit, space.singular, penalty);
    parallel_each(basis.rows(), rows_per_step(basis), [&](Index i) {
      const auto target = low_rank.value.row(i) - low_rank.multiplier.row(i);
      free.row(i) = basis.row(i) - target;
      loss.close(free.row(i).data(), 1);
      free.row(i) += target;
    });
    const bool measured = measures_residuals(schedule, iteration);
    const StepNorms norms = low_rank.follow(free, scratch, measured, [&](Dense& matrix) {
      convergence.objective =
          shrink_singular_values(matrix, static_cast<Scalar>(1 / penalty), warm);
    });
    if (!measured) continue;
    if (record_residuals(convergence, schedule, iteration, norms.primal(), norms.dual(penalty))) {
      return low_rank.value.template cast<double>();
    }
    if (adapts_penalty(schedule, iteration)) {
      const double balanced = norms.balanced(penalty);
      low_rank.multiplier *= static_cast<Scalar>(penalty / balanced);
      penalty = balanced;
    }
  }
}

LearnedGraph lrr_graphs(const Matrix& weights, const RowSpace& space, Index kept,
                        std::uint64_t seed) {
  const Svd<double> svd = svd_above(weights, kLrrFloor);
  const MatrixF coordinates = unit_rows<float>(
      times_transposed(space.basis, Matrix(svd.values.cwiseSqrt().asDiagonal() * svd.right)));
  Graph edges = strongest_products(coordinates, coordinates, kept, seed);
  edges.coeffs() = edges.coeffs().square().square();
  LearnedGraph graphs{Graph(), symmetrised(edges)};
  if (kept == weights.rows()) {
    take_over(edges,
              strongest_products(weights.cast<float>(), space.basis.cast<float>(), kept, seed));
  } else {
    set_to_products(edges, weights.cast<float>(), space.basis.cast<float>());
  }
  graphs.representation.swap(edges);
  return graphs;
}

}  // namespace

LearnedGraph learn_lrr(const MethodInput& input, Summary& summary) {
  const Parameters& given = input.parameters;
  const Loss loss = given.loss.value_or(Loss::l21);
  const Index kept = kept_weights(input, "lrr", summary);
  const RowSpace space = find_row_space(subspace_points(input, summary), input, summary);
  const Stage stage("represent", summary);
  const double fit = given.fit.value_or(space.default_fit(loss));
  summary.set("loss", std::string(name(loss)));
  if (loss != Loss::exact) summary.set("fit", fit);

  Convergence convergence;
  Matrix weights;
  if (loss == Loss::l21) {
    const DenseSchedule schedule{.penalty = kLrrPenalty,
                                 .iterations = given.max_iterations.value_or(kLrrIterations),
                                 .tolerance = given.tolerance.value_or(kLrrTolerance)};
    const auto solve =
        schedule.tolerance >= kLrrTolerance ? solve_l21_lrr<float> : solve_l21_lrr<double>;
    weights = solve(space, fit, schedule, convergence);
  } else {
    Vector shares = Vector::Ones(space.singular.size());
    if (loss == Loss::squared) shares = (1 - 1 / (fit * space.singular.array().square())).max(0);
    weights = space.basis * shares.asDiagonal();
    convergence = {.status = Status::converged, .objective = shares.sum()};
  }
  convergence.objective += loss_value(loss, fit, space.singular, space.basis - weights);
  summary.record(std::move(convergence));
  return lrr_graphs(weights, space, kept, input.seed);
}

}  // namespace lnrsi

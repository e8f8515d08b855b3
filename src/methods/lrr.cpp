#include "methods/lrr.hpp"

#include <utility>

#include "affinity/affinity.hpp"
#include "linalg/proximal.hpp"
#include "methods/row_space.hpp"
#include "methods/strongest.hpp"
#include "representation/loss_step.hpp"
#include "representation/splitting.hpp"
#include "runtime/checks.hpp"
#include "runtime/job.hpp"
#include "runtime/text.hpp"

// An optimal Z is W U^T, for the points' left singular vectors U and an n x r matrix W with the
// same nuclear norm. So nothing here is n x n.
namespace lnrsi {
namespace {

constexpr double kLrrTolerance = 1e-4;
constexpr int kLrrIterations = 1000;
constexpr double kLrrPenalty = 1;
/// Singular values of Z are at most about 1. Smaller ones than this take no part in the affinity.
constexpr double kLrrFloor = 1e-4;

/// Minimises |W|_* + fit |(U - W) diag(singular)|_2,1 by ADMM, with exact steps on both terms.
Matrix solve_l21_lrr(const RowSpace& space, double fit, const DenseSchedule& schedule,
                     Convergence& convergence) {
  const Matrix& basis = space.basis;
  MatrixCopy<double> low_rank{Matrix::Zero(basis.rows(), basis.cols()),
                              Matrix::Zero(basis.rows(), basis.cols())};
  PartialSvd<double> warm;
  Matrix free;
  Matrix scratch;
  double penalty = schedule.penalty;
  for (int iteration = 1;; ++iteration) {
    check_interrupt();
    free = basis - low_rank.value + low_rank.multiplier;
    LossStep(Loss::l21, fit, space.singular, penalty).close_rows(free);
    free += low_rank.value - low_rank.multiplier;
    const bool measured = measures_residuals(schedule, iteration);
    const StepNorms norms = low_rank.follow(free, scratch, measured, [&](Matrix& matrix) {
      convergence.objective = shrink_singular_values(matrix, 1 / penalty, warm);
    });
    if (!measured) continue;
    if (record_residuals(convergence, schedule, iteration, norms.primal(), norms.dual(penalty))) {
      return std::move(low_rank.value);
    }
    if (adapts_penalty(schedule, iteration)) {
      const double balanced = norms.balanced(penalty);
      low_rank.multiplier *= penalty / balanced;
      penalty = balanced;
    }
  }
}

Graph angular_affinity(const Matrix& weights, const RowSpace& space, Index kept) {
  const Svd<double> svd = svd_above(weights, kLrrFloor);
  Matrix coordinates =
      times_transposed(space.basis, svd.right) * svd.values.cwiseSqrt().asDiagonal();
  for (auto point : coordinates.rowwise()) point.normalize();
  Graph cosines = strongest_products(coordinates, coordinates, kept);
  cosines.coeffs() = cosines.coeffs().square().square();
  return symmetrised(cosines);
}

}  // namespace

LearnedGraph learn_lrr(const MethodInput& input, Summary& summary) {
  const Parameters& given = input.parameters;
  const Loss loss = given.loss.value_or(Loss::l21);
  check_usable(
      given,
      {"loss", loss == Loss::exact ? "" : "fit", loss == Loss::l21 ? "tolerance" : "",
       loss == Loss::l21 ? "max-iterations" : "", "rank", "neighbours", "affine", "unit-length"},
      text("lrr with the ", name(loss), " loss"));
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
    weights = solve_l21_lrr(space, fit, schedule, convergence);
  } else {
    Vector shares = Vector::Ones(space.singular.size());
    if (loss == Loss::squared) shares = (1 - 1 / (fit * space.singular.array().square())).max(0);
    weights = space.basis * shares.asDiagonal();
    convergence = {.status = Status::converged, .objective = shares.sum()};
  }
  convergence.objective += loss_value(loss, fit, space.singular, space.basis - weights);
  summary.record(std::move(convergence));
  return {strongest_products(weights, space.basis, kept), angular_affinity(weights, space, kept)};
}

}  // namespace lnrsi

#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "linalg/partial_svd.hpp"
#include "lnrsi/representation.hpp"
#include "solvers/dense.hpp"

namespace lnrsi {
namespace {

/// Singular values this far below the largest are the rounding errors of the input's type.
constexpr double kDoubleRounding = 1e-12;
constexpr double kFloatRounding = 1e-6;

template <typename Test>
void check_pair_matrix(const std::optional<Matrix>& matrix, Index n, const char* name, Test allowed,
                       const char* range) {
  if (!matrix) return;
  if (matrix->rows() != n || matrix->cols() != n) {
    throw InputError(text(name, " is ", matrix->rows(), " x ", matrix->cols(), ", but must be ", n,
                          " x ", n, " for ", n, " points"));
  }
  for (Index i = 0; i < matrix->size(); ++i) {
    if (allowed(matrix->data()[i])) continue;
    throw InputError(text(name, " has ", matrix->data()[i], " in row ", i / n + 1, ", column ",
                          i % n + 1, " (counted from 1), but each entry must be ", range));
  }
}

void check_lnrsi_options(const LnrsiOptions& options, Index n, Index d) {
  check_parameters({.locality = options.locality,
                    .fit = options.fit,
                    .tolerance = options.tolerance,
                    .max_iterations = options.max_iterations},
                   n, d);
  check_pair_matrix(
      options.distances, n, "distances", [](double v) { return std::isfinite(v) && v >= 0; },
      "finite and 0 or more");
  check_pair_matrix(
      options.signs, n, "signs", [](double v) { return std::abs(v) == 1; }, "1 or -1");
  if (options.signs && options.flip) throw InputError("give either signs or flip, not both");
}

Matrix signed_cost(const Svd<double>& svd, const LnrsiOptions& options) {
  const Signs signs = options.flip || options.signs ? Signs::flipped : Signs::positive;
  Matrix cost = locality_cost(svd.left, svd.values, options.fit, options.locality, signs);
  for (Index i = 0; i < cost.size(); ++i) {
    double& entry = cost.data()[i];
    entry =
        std::copysign(options.distances ? options.locality * options.distances->data()[i] : entry,
                      options.signs ? options.signs->data()[i] : entry);
  }
  return cost;
}

}  // namespace

LnrsiResult solve_lnrsi(const Points& points, const LnrsiOptions& options) {
  const Job job(options.execution);
  check_points(points, Missing::refused);
  const Index n = points.rows();
  check_lnrsi_options(options, n, points.cols());
  require_memory(sizeof(double) * n *
                     (dense_matrices(options.low_rank, options.solver) * n + 6.0 * points.cols()),
                 text("a dense representation of ", n, " points"),
                 "cluster() with its defaults keeps to each point's neighbours");

  const Matrix data = points.copy<double>();
  const double rounding = points.is_float() ? kFloatRounding : kDoubleRounding;
  const Svd<double> svd = svd_above(data, rounding * spectral_norm(data));
  DenseSolution<double> solution =
      solve_dense<double>({svd.left, svd.values, signed_cost(svd, options), options.low_rank,
                           options.loss, options.fit},
                          {.solver = options.solver,
                           .iterations = options.max_iterations,
                           .tolerance = options.tolerance});

  LnrsiResult result;
  result.residual = data - times(solution.coefficients, data);
  result.multiplier =
      times(Matrix(solution.loss_multiplier * svd.values.cwiseInverse().asDiagonal()), svd.right);
  result.subgradient = options.low_rank == LowRank::nuclear ? std::move(solution.rank_multiplier)
                                                            : solution.coefficients;
  result.coefficients = std::move(solution.coefficients);
  result.convergence = std::move(solution.convergence);
  return result;
}

}  // namespace lnrsi

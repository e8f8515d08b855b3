#include "solvers/sparse_admm.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "linalg/proximal.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

/// Z, its sparse copy, the multiplier and one product.
constexpr double kSparseAdmmMatrices = 4;

/// The fit below which some point gets no coefficient is the inverse of this.
double weakest_best_product(const Matrix& points) {
  Matrix products = times_transposed(points, points).cwiseAbs();
  products.diagonal().setZero();
  const Vector best = products.rowwise().maxCoeff();
  const double weakest = (best.array() > 0).select(best, best.maxCoeff()).minCoeff();
  return weakest > 0 ? weakest : 1;
}

}  // namespace

SparseCodes solve_sparse_admm(const Matrix& points, const SparseAdmmOptions& options) {
  const Index n = points.rows();
  require_memory(kSparseAdmmMatrices * sizeof(double) * n * n, "ssc with the solver admm",
                 "leave the solver at auto");
  const double unit = weakest_best_product(points);
  const double penalty = options.fit * unit;
  // With B the points beside a column for the sum, the exact step needs B B^T (I + B B^T)^-1.
  Matrix stacked(n, points.cols() + 1);
  stacked << points / std::sqrt(unit), Vector::Constant(n, options.affine ? 1 : 0);
  const Svd<double> svd = thin_svd(stacked);
  const Vector gain = svd.values.array() * (1 + svd.values.array().square()).rsqrt();
  const Matrix factor = svd.left * gain.asDiagonal();

  Matrix z(n, n);
  Matrix sparse = Matrix::Zero(n, n);
  Matrix multiplier = Matrix::Zero(n, n);
  Vector sum_multiplier = Vector::Zero(n);
  Convergence ending{.status =
                         options.planned_stop ? Status::planned_stop : Status::iteration_limit};
  while (ending.iterations < options.max_iterations) {
    check_interrupt();
    ++ending.iterations;
    z = (sparse - multiplier).colwise() - sum_multiplier;
    z += times_transposed(Matrix(factor - times(z, factor)), factor);
    ending.primal_residual = ending.dual_residual = 0;
    for (Index i = 0; i < n; ++i) {
      const double excess = options.affine ? z.row(i).sum() - 1 : 0;
      sum_multiplier[i] += excess;
      double primal = std::abs(excess);
      double dual = 0;
#pragma omp simd reduction(max : primal, dual)
      for (Index j = 0; j < n; ++j) {
        const double next = i == j ? 0 : soft_threshold(z(i, j) + multiplier(i, j), 1 / penalty);
        primal = std::max(primal, std::abs(z(i, j) - next));
        dual = std::max(dual, std::abs(next - sparse(i, j)));
        multiplier(i, j) += z(i, j) - next;
        sparse(i, j) = next;
      }
      ending.primal_residual = std::max(ending.primal_residual, primal);
      ending.dual_residual = std::max(ending.dual_residual, dual);
    }
    ending.history.push_back(ending.primal_residual);
    if (std::max(ending.primal_residual, ending.dual_residual) > options.tolerance) continue;
    ending.status = Status::converged;
    break;
  }
  ending.objective =
      sparse.lpNorm<1>() + options.fit / 2 * (points - times(sparse, points)).squaredNorm();
  return {graph_from_dense(sparse.cast<float>()), std::move(ending)};
}

}  // namespace lnrsi

#include "solvers/elastic_net.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "linalg/sparse.hpp"
#include "solvers/pool_coder.hpp"
#include "solvers/screen.hpp"

namespace lnrsi {
namespace {

constexpr Index kCodedTogether = 21 * kByteRows;
/// A pool holds this many points beside the support, or as many as that has if it has more.
constexpr Index kLeastPool = 40;
/// A ridge this small beside the fit lets the exact solver exchange dependent points.
constexpr double kExchangeRidge = 1e-12;
/// Each round then divides the affine constraint's error by about this.
constexpr double kLeastStiffness = 1e3;

/// A last coordinate of 1, for the affine constraint's multiplier to act on.
Matrix with_ones(const Matrix& points) {
  Matrix lifted(points.rows(), points.cols() + 1);
  lifted << points, Vector::Ones(points.rows());
  return lifted;
}

ElasticNet pose(const Matrix& points, const ElasticNetOptions& options) {
  const double curvature = options.fit * points.squaredNorm() / points.rows();
  return {points, options, 1 - options.l1_ratio + kExchangeRidge * curvature,
          options.affine ? std::max(curvature, kLeastStiffness) : 0};
}

void code_block(const ElasticNet& problem, const SlopeScreen& screen, Index first, Index count,
                SparseCode* codes) {
  const ElasticNetOptions& options = problem.options;
  PoolCoder coder(problem);
  std::vector<Index> open(count);
  std::iota(open.begin(), open.end(), 0);
  Matrix residuals = problem.points.middleRows(first, count);
  for (Index i = 0; i < count; ++i) {
    codes[i].sum_error = options.affine ? 1 : 0;
    codes[i].objective = options.fit / 2 * residuals.row(i).squaredNorm();
  }
  while (!open.empty()) {
    check_interrupt();
    Matrix gradients(open.size(), residuals.cols() + (options.affine ? 1 : 0));
    std::vector<SteepestQuery> queries;
    queries.reserve(open.size());
    for (Index row = 0; row < gradients.rows(); ++row) {
      const SparseCode& code = codes[open[row]];
      gradients.row(row).head(residuals.cols()) = options.fit * residuals.row(open[row]);
      if (options.affine) gradients(row, residuals.cols()) = problem.offset_of(code);
      queries.push_back({first + open[row], code.support,
                         std::max(kLeastPool, std::ssize(code.support)), options.l1_ratio, true});
    }
    const auto pools = screen.steepest(gradients, std::move(queries));
    Index still_open = 0;
    for (Index row = 0; row < std::ssize(open); ++row) {
      const Index i = open[row];
      if (coder.improve(first + i, pools[row], codes[i], &residuals(i, 0))) open[still_open++] = i;
    }
    open.resize(still_open);
  }
}

}  // namespace

SparseCodes solve_elastic_net(const Matrix& points, const ElasticNetOptions& options) {
  const Index n = points.rows();
  const ElasticNet problem = pose(points, options);
  const SlopeScreen screen = options.affine ? SlopeScreen(with_ones(points)) : SlopeScreen(points);
  std::vector<SparseCode> codes(n);
  parallel_blocks(n, kCodedTogether, [&](Index first, Index count) {
    code_block(problem, screen, first, count, &codes[first]);
  });

  Convergence ending;
  Index widest = 0;
  for (const SparseCode& code : codes) {
    widest = std::max(widest, std::ssize(code.support));
    ending.iterations = std::max(ending.iterations, code.rounds);
    ending.objective += code.objective;
    ending.primal_residual = std::max(ending.primal_residual, std::abs(code.sum_error));
    ending.dual_residual = std::max(ending.dual_residual, code.violation);
  }
  const bool met = std::max(ending.primal_residual, ending.dual_residual) <= options.tolerance;
  ending.status = met ? Status::converged : Status::iteration_limit;
  RowMatrix<int> columns(n, widest);
  MatrixF weights = MatrixF::Zero(n, widest);
  parallel_each(n, kGraphBlock, [&](Index i) {
    const SparseCode code = std::move(codes[i]);
    std::ranges::copy(code.support, columns.row(i).data());
    std::ranges::copy(code.weights, weights.row(i).data());
  });
  return {graph_from_rows(columns, weights), std::move(ending)};
}

}  // namespace lnrsi

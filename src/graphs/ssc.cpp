#include "graphs/ssc.hpp"

#include <utility>

#include "base/job.hpp"
#include "graphs/row_space.hpp"
#include "graphs/strongest.hpp"
#include "solvers/elastic_net.hpp"
#include "solvers/sparse_admm.hpp"

namespace lnrsi {
namespace {

/// For points of length 1, of which none gets a coefficient until the fit passes 1.
constexpr double kSscFit = 20;

SparseCodes by_admm(const Matrix& points, const ElasticNetOptions& problem,
                    const Parameters& given) {
  SparseAdmmOptions options{.fit = problem.fit, .affine = problem.affine};
  options.planned_stop = !given.tolerance && !given.max_iterations;
  options.tolerance = given.tolerance.value_or(options.tolerance);
  options.max_iterations = given.max_iterations.value_or(options.max_iterations);
  return solve_sparse_admm(points, options);
}

}  // namespace

LearnedGraph learn_ssc(const MethodInput& input, Summary& summary) {
  const Parameters& given = input.parameters;
  const bool admm = given.solver == Solver::admm;
  ElasticNetOptions options{.l1_ratio = given.l1_ratio.value_or(1),
                            .affine = given.affine.value_or(false)};
  Matrix points = subspace_points(input, summary);
  // Coefficients that sum to 1 find flats by themselves, and need the points left on them.
  if (options.affine) points = centred_points(input.points, given.unit_length.value_or(true));
  RowSpace space = find_row_space(points, input, summary);
  const Stage stage("represent", summary);
  options.fit = given.fit.value_or(kSscFit / space.mean_squared_length());
  options.tolerance = given.tolerance.value_or(options.tolerance);
  options.max_iterations = given.max_iterations.value_or(options.max_iterations);
  summary.set("solver", admm ? "admm" : "active-set");
  summary.set("fit", options.fit);
  summary.set("l1_ratio", options.l1_ratio);
  points = space.take_points();
  SparseCodes codes = admm ? by_admm(points, options, given) : solve_elastic_net(points, options);
  summary.record(std::move(codes.convergence));
  return with_balanced_affinity(std::move(codes.coefficients));
}

}  // namespace lnrsi

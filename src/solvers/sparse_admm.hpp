#pragma once

#include "solvers/elastic_net.hpp"

namespace lnrsi {

struct SparseAdmmOptions {
  double fit = 20;
  bool affine = false;
  /// The largest entry of the residuals and of the last step at which it stops.
  double tolerance = 2e-4;
  int max_iterations = 200;
  /// Whether reaching max_iterations is the plan, as it is in the published method.
  bool planned_stop = true;
};

/// The l1 problem of solve_elastic_net by ADMM over a dense Z, with the penalty and the early stop
/// of Elhamifar and Vidal (2013). Stopping early leaves more edges than the optimum has, and their
/// published results rest on that.
[[nodiscard]] SparseCodes solve_sparse_admm(const Matrix& points, const SparseAdmmOptions& options);

}  // namespace lnrsi

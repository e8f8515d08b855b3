#pragma once

#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

struct ElasticNetOptions {
  double fit = 20;
  double l1_ratio = 1;
  /// Make each point's coefficients sum to 1.
  bool affine = false;
  /// How far a coefficient's slope may exceed the l1 weight, as a share of that weight.
  double tolerance = 1e-4;
  /// Rounds of growing the working set.
  int max_iterations = 100;
};

struct SparseCodes {
  Graph coefficients;  ///< Row i represents point i.
  Convergence convergence;
};

/// For each point y, over the other points Y:
///
///   minimise l1_ratio |c|_1 + (1 - l1_ratio) |c|^2 / 2 + fit |y - cY|^2 / 2
///
/// Each point's problem is solved exactly on a small working set. One matrix product then finds,
/// for a block of points at once, the points that should join their sets.
[[nodiscard]] SparseCodes solve_elastic_net(const Matrix& points, const ElasticNetOptions& options);

}  // namespace lnrsi

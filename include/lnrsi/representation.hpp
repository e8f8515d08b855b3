#pragma once

#include <optional>

#include "lnrsi/execution.hpp"
#include "lnrsi/parameters.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

struct LnrsiOptions {
  LowRank low_rank = LowRank::nuclear;
  Loss loss = Loss::squared;
  Solver solver = Solver::admm;
  /// Weight of the distance penalty, >= 0. Higher makes Z sparser and more local.
  double locality = 0.1;
  /// Weight of the residual, > 0, in the units of the points. Lower it for noisier data.
  double fit = 10;
  /// W: n x n and nonnegative. Left empty, it holds the chord distances between the points after
  /// direction i, of singular value s, is scaled by 1 / sqrt(s^2 + 1 / fit).
  std::optional<Matrix> distances;
  /// S: n x n, each entry 1 or -1. Left empty, every entry is 1, unless `flip` is set.
  std::optional<Matrix> signs;
  /// Let each point use the nearer of x and -x: S holds the signs of the scaled points' cosines.
  bool flip = false;
  /// Stop once both relative residuals are at most this, in (0, 1).
  double tolerance = 1e-5;
  /// At least 1. Reaching it returns the last iterate as Status::iteration_limit.
  int max_iterations = 5000;
  Execution execution;
};

struct LnrsiResult {
  /// C = S o Z, n x n. Row i represents point i, and Z holds the magnitudes.
  Matrix coefficients;
  Matrix residual;  ///< Y - CY, n x d.
  /// The multiplier of the residual (n x d) and a subgradient of R at C (n x n). They prove
  /// optimality: S o (subgradient - multiplier Y^T) + locality W is nonnegative, and 0 where Z > 0.
  Matrix multiplier;
  Matrix subgradient;
  Convergence convergence;
};

/// The representation step of LNRSI, for the n x d points Y exactly as given:
///
///   minimise R(C) + locality <W, Z> + loss(Y - CY)  subject to  Z >= 0, C = S o Z
///
/// R is the nuclear norm or half the squared Frobenius norm. The loss forces the residual to zero,
/// or is fit / 2 times its squared norm, or fit times the sum of its rows' norms.
/// Memory is O(n^2). Throws InputError on bad input; non-convergence is a status.
[[nodiscard]] LnrsiResult solve_lnrsi(const Points& points, const LnrsiOptions& options = {});

}  // namespace lnrsi

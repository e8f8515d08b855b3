#pragma once

#include "cuts/spectral/laplacian.hpp"
#include "lnrsi/summary.hpp"

namespace lnrsi {

/// Approximate eigenpairs outside the null space, ascending. The vectors are columns, orthonormal
/// when weighted by mass.
struct RitzPairs {
  Vector values;
  MatrixF vectors;
  Convergence convergence;
};

struct RitzGoal {
  Index wanted = 0;    ///< The leading pairs that matter. The other columns speed them up.
  Index accurate = 0;  ///< How many of those must meet the tolerance.
  double tolerance = 1;
};

/// Chebyshev-filtered subspace iteration (Zhou and Saad, 2007) from the columns of `start`: a
/// multiple of kLanes, and at most a quarter of the points. A block finds repeated eigenvalues.
[[nodiscard]] RitzPairs iterate_subspace(const Laplacian& laplacian, MatrixF start,
                                         const RitzGoal& goal);

}  // namespace lnrsi

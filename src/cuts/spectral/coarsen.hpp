#pragma once

#include "cuts/spectral/laplacian.hpp"

namespace lnrsi {

struct Coarsening {
  /// The fine operator, restricted to vectors that are constant on each aggregate.
  Laplacian laplacian;
  Eigen::VectorXi aggregate;  ///< Of each fine point.
};

/// Merges points along their heaviest edges, about ten to an aggregate. Weak cuts survive.
[[nodiscard]] Coarsening coarsen(const Laplacian& fine);

}  // namespace lnrsi

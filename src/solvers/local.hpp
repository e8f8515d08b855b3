#pragma once

#include "linalg/products.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"
#include "search/neighbours.hpp"

namespace lnrsi {

struct LocalOptions {
  Metric metric = Metric::angular;
  int neighbours = 10;
  double fit = 1;
  double locality = 0;
  double tolerance = 1e-6;
  /// Active-set steps for each point. Most points need no more than they have neighbours.
  int max_iterations = 1000;

  bool operator==(const LocalOptions&) const = default;
};

struct LocalWeights {
  MatrixF weights;  ///< One column for each neighbour that is used.
  /// The objective is summed over the points; the rest is the worst among them.
  Convergence convergence;
};

/// The Frobenius form of LNRSI with each point y restricted to its neighbours N:
///
///   minimise |z|^2 / 2 + fit * (locality <w, z> + |y - N z|^2 / 2 s)  subject to  z >= 0
///
/// s is the mean squared distance to the neighbours, which makes the weights scale-free, and w
/// rises with distance from 0 for the nearest to 1 for the farthest. For angles, each neighbour is
/// flipped to y's side; for Euclidean distances, the weights sum to 1.
[[nodiscard]] LocalWeights represent_locally(const ConstRef<float>& queries,
                                             const ConstRef<float>& points,
                                             const RowMatrix<int>& neighbours,
                                             const LocalOptions& options);

/// Adds the outcome for more points to `total`, which starts as Status::converged.
void merge_convergence(Convergence& total, const Convergence& part);

}  // namespace lnrsi

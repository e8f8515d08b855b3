#pragma once

#include <cstdint>

#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

struct KMeansOptions {
  /// Starts by greedy k-means++. The one that ends with the least inertia is kept.
  int starts = 4;
  /// Centres, as rows, for one more start, which wins ties.
  MatrixF guess;
  int max_iterations = 50;
  /// For unit rows: x and -x count as one point, and centres have unit length.
  bool ignore_sign = false;
  std::uint64_t seed = 0;
};

struct KMeans {
  /// The row of each point's nearest centre. Some go unused if fewer than k points are distinct.
  Labels labels;
  MatrixF centres;
  double inertia = 0;  ///< The sum of squared distances to the centres.
};

/// Lloyd's method, for k from 1 to n. With many points per centre, the starts run on a sample.
/// Distances come from float products, so centre any points that lie far from the origin.
[[nodiscard]] KMeans kmeans(const ConstRef<float>& points, int k,
                            const KMeansOptions& options = {});

/// At most k centres, as a start that is free of the usual fault: two groups with one centre.
[[nodiscard]] MatrixF merged_centres(KMeans found, int k);

/// The row of the nearest centre, for each point.
[[nodiscard]] Labels nearest_centres(const ConstRef<float>& points, const MatrixF& centres,
                                     bool ignore_sign = false);

/// For each point x, the row c with the largest x . slopes[c] - costs[c].
[[nodiscard]] Labels highest_scores(const ConstRef<float>& points, const MatrixF& slopes,
                                    const VectorF& costs, bool ignore_sign = false);

}  // namespace lnrsi

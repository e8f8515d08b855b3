#pragma once

#include <cstdint>

#include "linalg/products.hpp"
#include "lnrsi/types.hpp"
#include "neighbours/neighbours.hpp"

namespace lnrsi {

/// Points in their space, each with a few near points, nearest first.
struct Surroundings {
  ConstRef<float> points;
  Metric metric;
  const RowMatrix<int>& neighbours;
};

struct Polished {
  Labels labels;
  Index moved = 0;  ///< How many points changed group.
  /// How far each point lies from its neighbours or from its group's model, whichever is more
  /// unusual for its group, in robust standard deviations of the logarithm.
  VectorF outlier_scores;
};

/// A point with a higher outlier score fits no group.
inline constexpr float kOutlierScore = 4;

/// Moves each point on a boundary to the neighbouring group whose Gaussian model explains it best,
/// unless that would set many more neighbours apart: then the groups are not shaped as the models
/// are, and the labels stand.
[[nodiscard]] Polished polish_groups(const Surroundings& data, const Labels& labels, int k,
                                     std::uint64_t seed);

/// The outlier scores alone, with the labels as they are.
[[nodiscard]] VectorF score_outliers(const Surroundings& data, const Labels& labels, int k);

}  // namespace lnrsi

#pragma once

#include "refine/mixture.hpp"

namespace lnrsi {

/// A point with a higher outlier score fits no group.
inline constexpr float kOutlierScore = 4;

struct Outliers {
  /// How far each point lies from its neighbours or from its group's model, whichever is more
  /// unusual for its group, in robust standard deviations of the distance's logarithm.
  VectorF scores;
  /// The labels with, for angles, each outlier in the group whose subspace is nearest. A corrupted
  /// point's neighbours are mostly chance, while a whole subspace still sees what is left of it.
  Labels labels;
};

[[nodiscard]] Outliers find_outliers(const Surroundings& data, const Labels& labels, int k);

/// The distance at which the score would pass kOutlierScore, were these the usual ones.
[[nodiscard]] float outlier_distance(const VectorF& distances);

}  // namespace lnrsi

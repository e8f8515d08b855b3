#pragma once

#include "refine/mixture.hpp"

namespace lnrsi {

/// A point with a higher outlier score fits no group.
inline constexpr float kOutlierScore = 4;

/// How far each point lies from its neighbours or from its group's model, whichever is more
/// unusual for its group, in robust standard deviations of the distance's logarithm.
[[nodiscard]] VectorF score_outliers(const Surroundings& data, const Labels& labels, int k);

}  // namespace lnrsi

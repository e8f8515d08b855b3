#pragma once

#include <vector>

#include "features/spaces.hpp"

namespace lnrsi {

/// Tells points that are unlike all of a sample. The space in which groups are found cannot: it may
/// discard their length, and whatever lies outside the sample's principal directions.
struct Novelty {
  Space space;
  double radius = 0;   ///< The farthest that an ordinary point lies from the centre.
  double outside = 0;  ///< The farthest that it lies from the span of the projection.

  [[nodiscard]] std::vector<bool> tells(const Points& points) const;
};

[[nodiscard]] Novelty fit_novelty(const SpaceSample& sample);

}  // namespace lnrsi

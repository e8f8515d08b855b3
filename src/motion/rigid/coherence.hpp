#pragma once

#include <vector>

#include "lnrsi/types.hpp"
#include "motion/rigid/track_table.hpp"

namespace lnrsi {

/// The tracks of one group, ascending.
using Members = std::vector<Index>;

/// What rigidity alone cannot tell: objects are compact, and neighbours move together. A car that
/// drives along with the camera, for one, fits the rigid motion of the street.
struct Coherence {
  TrackTable tracks;  ///< With spread 1.
  /// Row i lists the tracks nearest to track i, and may end in -1.
  RowMatrix<int> neighbours;
  /// A velocity counts as the distance that it covers in this many of the table's frames.
  float horizon = 1;

  /// Lower for a more coherent grouping, on the scale of a log likelihood for each track.
  [[nodiscard]] double cost(const Labels& labels) const;
};

}  // namespace lnrsi

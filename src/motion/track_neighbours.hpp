#pragma once

#include <utility>
#include <vector>

#include "motion/track_plan.hpp"
#include "motion/tracks.hpp"

namespace lnrsi {

/// Finds the sampled tracks that stay near a track and move like it. Distances are averages over
/// the frames that two tracks share, which no index over fixed coordinates can give.
class TrackNeighbours {
 public:
  /// Both must outlive this.
  TrackNeighbours(const Tracks& tracks, const TrackPlan& plan);

  /// A row for each of `queries`: positions in the sample, nearest first, without the track itself.
  /// It ends in -1 where too few tracks share its frames. `stress` multiplies the weight of
  /// velocity.
  [[nodiscard]] RowMatrix<int> of(const std::vector<Index>& queries, float stress = 1) const;

 private:
  /// To each sampled track, and a distance that none of the nearest exceeds.
  [[nodiscard]] std::pair<VectorF, float> distances_to(Index track, float horizon) const;

  const Tracks& tracks_;
  const TrackPlan& plan_;
  TrackTable sample_;  ///< Over every frame.
};

}  // namespace lnrsi

#include "motion/rigid/track_table.hpp"

#include "base/pieces.hpp"

namespace lnrsi {

TrackTable::TrackTable(Index frames, Index tracks)
    : tracks(tracks), x(MatrixF::Zero(frames, padded_to(tracks, kLanes))), y(x), seen(x) {}

TrackTable TrackTable::of_tracks(const std::vector<Index>& chosen) const {
  TrackTable part(frames(), std::ssize(chosen));
  for (Index frame = 0; frame < frames(); ++frame) {
    for (Index i = 0; i < part.tracks; ++i) {
      part.x(frame, i) = x(frame, chosen[i]);
      part.y(frame, i) = y(frame, chosen[i]);
      part.seen(frame, i) = seen(frame, chosen[i]);
    }
  }
  return part;
}

}  // namespace lnrsi

#pragma once

#include <vector>

#include "base/lanes.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// Tracks laid out for vector instructions: one row for each frame and one column for each track,
/// padded with unseen tracks to a whole number of lanes. Unseen entries are 0.
struct TrackTable {
  TrackTable(Index frames, Index tracks);

  [[nodiscard]] Index frames() const { return x.rows(); }
  [[nodiscard]] Index padded() const { return x.cols(); }
  [[nodiscard]] TrackTable of_tracks(const std::vector<Index>& chosen) const;

  Index tracks;
  MatrixF x;
  MatrixF y;
  MatrixF seen;  ///< 1 or 0.
};

}  // namespace lnrsi

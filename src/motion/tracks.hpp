#pragma once

#include <cmath>
#include <vector>

#include "lnrsi/types.hpp"
#include "motion/rigid/track_table.hpp"

namespace lnrsi {

/// Frames whose mean positions stand for them. That keeps a rigid motion rigid, and thins noise.
using KeyFrame = std::vector<Index>;

/// The user's tracks, freed of their order, origin and unit, so that no result depends on those.
class Tracks {
 public:
  /// `rows` is dense and n x 2F, with NaN where unseen. It must outlive this.
  explicit Tracks(const Points& rows);

  [[nodiscard]] Index count() const { return rows_.rows(); }
  [[nodiscard]] Index frames() const { return rows_.cols() / 2; }

  [[nodiscard]] bool is_seen(Index track, Index frame) const {
    return !std::isnan(rows_(track, 2 * frame)) && !std::isnan(rows_(track, 2 * frame + 1));
  }
  /// With centre 0 and root-mean-square distance 1 over all sightings.
  [[nodiscard]] float x(Index track, Index frame) const { return scaled(track, frame, 0); }
  [[nodiscard]] float y(Index track, Index frame) const { return scaled(track, frame, 1); }

  /// One of each set of identical tracks, sorted by first frame and then by coordinates.
  [[nodiscard]] const std::vector<Index>& distinct() const { return distinct_; }
  /// The member of distinct() that equals this track.
  [[nodiscard]] Index twin(Index track) const { return twins_[track]; }

  /// A track is seen in a key frame if it is seen in all of its frames.
  [[nodiscard]] TrackTable table(const std::vector<Index>& tracks,
                                 const std::vector<KeyFrame>& keys) const;

 private:
  void sort_tracks();
  void measure_units();
  [[nodiscard]] float scaled(Index track, Index frame, int axis) const {
    return static_cast<float>((rows_(track, 2 * frame + axis) - centre_[axis]) / unit_);
  }

  Points rows_;
  std::vector<Index> distinct_;
  std::vector<Index> twins_;
  double centre_[2] = {0, 0};
  double unit_ = 1;
};

}  // namespace lnrsi

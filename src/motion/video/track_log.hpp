#pragma once

#include <vector>

#include "lnrsi/masks.hpp"

namespace lnrsi {

/// Gathers the points of a video's frames into tracks.
class TrackLog {
 public:
  /// Without their places, tracks take a few bytes each.
  explicit TrackLog(bool keeps_places) : keeps_places_(keeps_places) {}

  /// Takes every frame, in order.
  void add(const MaskedFrame& frame);

  [[nodiscard]] Index frames() const { return frames_; }
  [[nodiscard]] const Labels& labels() const { return labels_; }
  /// The least of each track's doubts.
  [[nodiscard]] VectorF doubts() const;
  /// n x 2F, with NaN where a point is unseen.
  [[nodiscard]] Matrix places() const;

 private:
  bool keeps_places_;
  Index frames_ = 0;
  Labels labels_;
  std::vector<float> doubts_;
  std::vector<std::vector<TrackedPoint>> points_;
};

}  // namespace lnrsi

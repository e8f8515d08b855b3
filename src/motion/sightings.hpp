#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "lnrsi/types.hpp"

// Tracks as trackers write them: n x 2F, with NaN, a marker or no entry where a point is unseen.
namespace lnrsi {

/// Calls visit(frame, x, y) for each frame in which a track has a position, in order. A sparse
/// matrix has none where it stores neither coordinate.
void for_each_position(const Points& tracks, Index track, const auto& visit) {
  if (!tracks.is_sparse()) {
    for (Index frame = 0; frame < tracks.cols() / 2; ++frame) {
      const double x = tracks(track, 2 * frame);
      const double y = tracks(track, 2 * frame + 1);
      if (!std::isnan(x) && !std::isnan(y)) visit(frame, x, y);
    }
    return;
  }
  const auto [columns, values] = tracks.entries(track);
  for (std::size_t at = 0; at < columns.size();) {
    const Index frame = columns[at] / 2;
    double place[2] = {0, 0};
    for (; at < columns.size() && columns[at] / 2 == frame; ++at)
      place[columns[at] % 2] = values[at];
    if (!std::isnan(place[0]) && !std::isnan(place[1])) visit(frame, place[0], place[1]);
  }
}

/// The value v, such as 0 or -1, if the position (v, v) means unseen: tracks jump to it.
[[nodiscard]] std::optional<double> find_unseen_marker(const Points& tracks);
[[nodiscard]] std::string describe_marker(double marker);

/// Whether the rows are frames: positions then change far less down a column than along a row.
[[nodiscard]] bool runs_across_tracks(const Points& tracks);

/// The frames in which each track is seen.
class Sightings {
 public:
  /// From `first` to before `end`.
  struct Span {
    Index first = 0;
    Index end = 0;
    [[nodiscard]] Index length() const { return end - first; }
  };

  /// `tracks` must outlive this.
  explicit Sightings(const Points& tracks);

  [[nodiscard]] const Points& tracks() const { return tracks_; }
  [[nodiscard]] std::optional<double> marker() const { return marker_; }
  /// Empty for a track that is never seen.
  [[nodiscard]] const std::vector<Span>& lives() const { return lives_; }
  /// A dense part, with NaN where unseen.
  [[nodiscard]] Matrix part(const std::vector<Index>& rows, Span frames) const;
  [[nodiscard]] Matrix dense() const;

 private:
  Points tracks_;
  std::optional<double> marker_;
  std::vector<Span> lives_;
};

}  // namespace lnrsi

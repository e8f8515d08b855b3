#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "motion/tracks.hpp"

namespace lnrsi {

/// A run of key frames, and the sampled tracks that are seen throughout it.
struct TrackWindow {
  Index first = 0;             ///< Among the key frames.
  std::vector<Index> members;  ///< Positions in the sample.
};

/// The part of the tracks that is solved. Its size is bounded whatever the size of the input.
struct TrackPlan {
  /// A difference in velocity counts as the gap that it opens in this many frames.
  float horizon = 0;
  float stride = 1;  ///< The mean number of frames from one key frame to the next.
  std::vector<KeyFrame> key_frames;
  Index window_length = 0;  ///< In key frames. Whole tracks have one window that holds them all.
  std::vector<TrackWindow> windows;
  std::vector<Index> sample;  ///< In the order of Tracks::distinct().

  /// What a window leaves of a track's coordinates, once its point in space is fitted.
  [[nodiscard]] float freedom() const { return std::max<Index>(2 * window_length - 3, 1); }
  [[nodiscard]] bool is_whole() const { return window_length == std::ssize(key_frames); }
};

/// Leaves out the `banned` tracks, unless that leaves none. Throws InputError if no track is seen
/// in two frames running.
[[nodiscard]] TrackPlan plan_tracks(const Tracks& tracks, const std::vector<bool>& banned,
                                    std::uint64_t seed);

}  // namespace lnrsi

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/frame.hpp"
#include "lnrsi/summary.hpp"

namespace lnrsi {

struct MaskOptions {
  /// The most motions to tell apart, the background among them, so 2 gives all that moves the
  /// number 1. Left empty, each object gets its own.
  std::optional<int> k;
  /// About how many points are followed at one time, at least 1.
  int points = 600;
  std::uint64_t seed = 0;
  Execution execution;
};

/// Where a track is in one frame, in pixels.
struct TrackedPoint {
  int track = 0;  ///< Numbered from 0 as they start. A track has no gaps.
  /// The mask's number under the point, in all of its frames. Unless k is given, the background of
  /// each shot after the first has a number of its own instead of 0.
  int label = 0;
  float x = 0;
  float y = 0;
  float doubt = 0;  ///< About its label here, from 0 to 1.
};

struct MaskedFrame {
  Index index = 0;  ///< The frame's number, from 0.
  Index shot = 0;   ///< The number of cuts before it.
  /// Grey, at the video's size. 0 is the background, and each object keeps one number.
  Frame mask;
  std::vector<TrackedPoint> points;
};

/// Finds whatever moves against the scene, rigid or not, before a fixed or a moving camera.
/// Link lnrsi_io; the optical flow needs OpenCV.
///
/// `sink` gets every frame, in order. Both callbacks run on the calling thread. Memory does not
/// depend on the video's length. Throws InputError for fewer than two frames or mixed sizes.
/// The summary's settings include "objects", "shots" and "foreground_share".
Summary segment_video(const FrameSource& source,
                      const std::function<void(const MaskedFrame&)>& sink,
                      const MaskOptions& options = {});

}  // namespace lnrsi

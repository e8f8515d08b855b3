#include <algorithm>
#include <cmath>
#include <limits>

#include "base/frames.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "media/backend.hpp"

namespace lnrsi::media {
namespace {

/// Shorter tracks say little about their motion, and are mostly on the edges of objects.
constexpr Index kShortestTrack = 8;
constexpr Index kTrailFrames = 6;

void require_track_memory(Index tracks, Index frames) {
  require_memory(2.0 * sizeof(double) * tracks * frames,
                 text("following ", tracks, " tracks through ", frames, " frames"),
                 "use a shorter clip or fewer corners");
}

}  // namespace

Matrix track_corners(const FrameSource& frames, const TrackingOptions& options) {
  const Job job(options.execution);
  if (options.corners < 1) {
    throw InputError(text("corners is ", options.corners, ", but must be 1 or more"));
  }
  const Tracker tracker = backend().make_tracker(options.corners, parallel_blocks);
  const FrameSource source = checked_frames(frames);
  std::vector<std::vector<Sighting>> sightings;
  std::vector<Index> lengths;
  Index long_tracks = 0;
  while (const std::optional<Frame> frame = source()) {
    for (const Sighting& seen : sightings.emplace_back(tracker(*frame))) {
      if (seen.track >= std::ssize(lengths)) lengths.resize(seen.track + 1);
      if (++lengths[seen.track] == kShortestTrack) ++long_tracks;
    }
    require_track_memory(long_tracks, std::ssize(sightings));
  }
  const Index frame_count = std::ssize(sightings);
  if (frame_count < 2) {
    throw InputError(text("motion needs at least 2 frames, but the video has ", frame_count));
  }

  const Index shortest = std::min(kShortestTrack, frame_count);
  std::vector<Index> rows;
  rows.reserve(lengths.size());
  Index kept = 0;
  for (const Index length : lengths) rows.push_back(length >= shortest ? kept++ : -1);
  if (kept == 0) {
    throw InputError(text("no corner could be followed for ", shortest,
                          " frames: the video has no texture, or changes too much between frames"));
  }
  Matrix tracks = Matrix::Constant(kept, 2 * frame_count, std::numeric_limits<double>::quiet_NaN());
  for (Index f = 0; f < frame_count; ++f) {
    for (const auto& [track, x, y] : sightings[f]) {
      if (rows[track] < 0) continue;
      tracks(rows[track], 2 * f) = x;
      tracks(rows[track], 2 * f + 1) = y;
    }
  }
  return tracks;
}

FrameSource draw_tracks(FrameSource frames, const Points& tracks, Labels labels) {
  if (std::ssize(labels) != tracks.rows()) {
    throw InputError(text("there are ", labels.size(), " labels for ", tracks.rows(), " tracks"));
  }
  return [frames = std::move(frames), tracks, labels = std::move(labels),
          now = Index{-1}]() mutable -> std::optional<Frame> {
    const std::optional<Frame> frame = frames();
    if (!frame) return std::nullopt;
    check_frame(*frame);
    ++now;
    const auto seen = [&](Index i, Index f) {
      return f >= 0 && 2 * f + 1 < tracks.cols() &&
             std::isfinite(tracks(i, 2 * f) + tracks(i, 2 * f + 1));
    };
    std::vector<Trail> trails;
    for (Index i = 0; i < tracks.rows(); ++i) {
      if (!seen(i, now)) continue;
      Index first = now;
      while (now - first + 1 < kTrailFrames && seen(i, first - 1)) --first;
      Trail& trail = trails.emplace_back(Trail{labels[i], {}});
      for (Index j = 2 * first; j < 2 * now + 2; ++j) {
        trail.positions.push_back(static_cast<float>(tracks(i, j)));
      }
    }
    return backend().draw_trails(*frame, trails);
  };
}

}  // namespace lnrsi::media

#include "motion/track_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/spread.hpp"

namespace lnrsi {
namespace {

/// A tracker's error is mostly drift, so more key frames to a track add cost and little else.
constexpr double kKeyFramesPerTrack = 7;
/// A mean over more frames could hide a quick motion.
constexpr Index kMostFramesPerKey = 6;
/// Tracks count as whole when at most this share of the sightings belongs to broken ones.
constexpr double kNegligibleBrokenShare = 0.01;
/// Nine sightings in ten belong to a run longer than a short one.
constexpr double kShortRunShare = 0.1;
/// In typical runs: those behind the median sighting.
constexpr double kHorizonInRuns = 1.5;
/// Over longer windows, strong perspective bends a motion out of its subspace.
constexpr Index kWindowLength = 5;
constexpr Index kMostTracksPerWindow = 600;
constexpr Index kMostSampledTracks = 1500;
constexpr Index kLeastCountedTracks = 4096;
constexpr Index kMostCountingTasks = 32;

std::vector<Index> frames_with_sightings(const Tracks& tracks) {
  std::vector<Index> frames;
  for (Index frame = 0; frame < tracks.frames(); ++frame) {
    const auto is_seen = [&](Index track) { return tracks.is_seen(track, frame); };
    if (std::ranges::any_of(tracks.distinct(), is_seen)) frames.push_back(frame);
  }
  return frames;
}

/// Entry m counts the sightings that lie in unbroken runs of at most m frames, and at least 2.
std::vector<double> sightings_by_run(const Tracks& tracks, const std::vector<Index>& frames) {
  const Index per_task = std::max(kLeastCountedTracks, 1 + tracks.count() / kMostCountingTasks);
  Matrix counts = Matrix::Zero(1 + tracks.count() / per_task, std::ssize(frames) + 1);
  parallel_blocks(tracks.count(), per_task, [&](Index first, Index count) {
    Eigen::RowVectorXd own = counts.row(first / per_task);
    for (Index track = first; track < first + count; ++track) {
      if (tracks.twin(track) != track) continue;
      Index run = 0;
      const auto end_run = [&] {
        if (run >= 2) own[run] += static_cast<double>(run);
        run = 0;
      };
      for (const Index frame : frames) {
        if (tracks.is_seen(track, frame)) {
          ++run;
        } else {
          end_run();
        }
      }
      end_run();
    }
    counts.row(first / per_task) = own;
  });
  std::vector<double> sightings;
  for (const auto run : counts.colwise()) sightings.push_back(run.sum());
  std::partial_sum(sightings.begin(), sightings.end(), sightings.begin());
  return sightings;
}

/// Which of the windows that start at `starts` a track is seen throughout.
std::vector<Index> windows_of(const Tracks& tracks, Index track, const TrackPlan& plan,
                              const std::vector<Index>& starts) {
  std::vector<Index> windows;
  for (Index w = 0; w < std::ssize(starts); ++w) {
    const auto first = plan.key_frames.begin() + starts[w];
    const auto is_seen = [&](const KeyFrame& key) {
      return std::ranges::all_of(key, [&](Index frame) { return tracks.is_seen(track, frame); });
    };
    if (std::all_of(first, first + plan.window_length, is_seen)) windows.push_back(w);
  }
  return windows;
}

/// Takes tracks in a random order while they add to a window that is not yet full, so that every
/// stretch of time is covered.
void fill_windows(const Tracks& tracks, const std::vector<bool>& banned, std::uint64_t seed,
                  TrackPlan& plan) {
  const Index last = std::ssize(plan.key_frames) - plan.window_length;
  const Index hop = std::max<Index>(1, plan.window_length / 2);
  const std::vector<Index> starts = spread_indices(last, pieces_for(last, hop) + 1);
  std::vector<Index> order(tracks.distinct().size());
  std::iota(order.begin(), order.end(), 0);
  Random random(seed);
  for (Index i = std::ssize(order); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);

  std::vector<Index> filled(starts.size(), 0);
  std::vector<std::pair<Index, std::vector<Index>>> taken;
  for (const Index position : order) {
    check_interrupt();
    if (std::ssize(taken) == kMostSampledTracks ||
        std::ranges::min(filled) >= kMostTracksPerWindow) {
      break;
    }
    const Index track = tracks.distinct()[position];
    if (banned[track]) continue;
    std::vector<Index> windows = windows_of(tracks, track, plan, starts);
    if (std::ranges::none_of(windows, [&](Index w) { return filled[w] < kMostTracksPerWindow; })) {
      continue;
    }
    for (const Index w : windows) ++filled[w];
    taken.emplace_back(position, std::move(windows));
  }
  std::ranges::sort(taken);
  plan.windows.clear();
  for (const Index start : starts) plan.windows.push_back({.first = start});
  for (const auto& [position, windows] : taken) {
    for (const Index w : windows) plan.windows[w].members.push_back(std::ssize(plan.sample));
    plan.sample.push_back(tracks.distinct()[position]);
  }
  std::erase_if(plan.windows, [](const TrackWindow& window) { return window.members.size() < 2; });
}

}  // namespace

TrackPlan plan_tracks(const Tracks& tracks, const std::vector<bool>& banned, std::uint64_t seed) {
  const std::vector<Index> frames = frames_with_sightings(tracks);
  const std::vector<double> sightings = sightings_by_run(tracks, frames);
  if (sightings.back() == 0) {
    throw InputError("no track is seen in two frames running, so there is no motion to group");
  }
  const auto run_at = [&](double share) -> double {
    return std::ranges::lower_bound(sightings, share * sightings.back()) - sightings.begin();
  };
  const double typical_run = run_at(0.5);
  const Index span = std::ssize(frames);
  const bool whole = run_at(kNegligibleBrokenShare) == span;
  // A window must fit in a short run wherever that starts.
  const double stride =
      whole ? span / kKeyFramesPerTrack : run_at(kShortRunShare) / (2 * kWindowLength);
  const Index keys = std::lround(span / std::max(stride, 1.0));
  TrackPlan plan{.horizon = static_cast<float>(kHorizonInRuns * typical_run),
                 .stride = static_cast<float>(span) / keys};
  for (Index key = 0; key < keys; ++key) {
    const Index first = key * span / keys;
    const Index count = std::min((key + 1) * span / keys - first, kMostFramesPerKey);
    plan.key_frames.emplace_back(frames.begin() + first, frames.begin() + first + count);
  }
  plan.window_length = whole ? keys : std::min(kWindowLength, static_cast<Index>(typical_run));
  for (; plan.sample.empty() && plan.window_length > 0; --plan.window_length) {
    fill_windows(tracks, banned, seed, plan);
  }
  ++plan.window_length;
  if (plan.sample.empty() && std::ranges::count(banned, true) > 0)
    return plan_tracks(tracks, std::vector<bool>(banned.size()), seed);
  return plan;
}

}  // namespace lnrsi

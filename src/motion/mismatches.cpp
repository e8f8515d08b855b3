#include "motion/mismatches.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/job.hpp"
#include "motion/track_plan.hpp"

namespace lnrsi {
namespace {

constexpr Index kWitnesses = 5;
/// In two frames, the witnesses must outnumber those that chance would give by this factor.
constexpr float kWitnessExcess = 20;

float loneliness_of(const TrackTable& own, const TrackTable& sample, Index window) {
  Index first = 0;
  while (first < own.frames() && own.seen(first, 0) == 0) ++first;
  Index last = std::min(first + window, own.frames()) - 1;
  while (last > first && own.seen(last, 0) == 0) --last;
  if (last <= first) return 0;
  const auto distances_in = [&](Index frame) -> Eigen::ArrayXf {
    return (sample.x.row(frame).array() - own.x(frame, 0)).square() +
           (sample.y.row(frame).array() - own.y(frame, 0)).square();
  };
  const Eigen::ArrayXf before = distances_in(first);
  const Eigen::ArrayXf after = distances_in(last);
  // The track itself, and a second match of the same point, are no witnesses.
  const Eigen::ArrayX<bool> others =
      (sample.seen.row(first).array() * sample.seen.row(last).array()).transpose() *
          before.min(after) >
      0;
  if (others.count() < kWitnesses) return 0;
  Eigen::ArrayXf both = others.select(before.max(after), std::numeric_limits<float>::infinity());
  std::ranges::nth_element(both, both.begin() + kWitnesses - 1);
  const auto within = [&](const Eigen::ArrayXf& distances) {
    return static_cast<float>((others && distances <= both[kWitnesses - 1]).count());
  };
  // Among a handful of tracks chance explains any witnesses, so only the others near it count.
  const float by_chance =
      (within(before) - kWitnesses) * (within(after) - kWitnesses) / others.count();
  return kWitnessExcess * by_chance / kWitnesses;
}

}  // namespace

VectorF measure_loneliness(const Tracks& tracks, std::uint64_t seed) {
  const TrackPlan plan = plan_tracks(tracks, std::vector<bool>(tracks.count()), seed);
  const TrackTable sample = tracks.table(plan.sample, plan.key_frames);
  VectorF loneliness(tracks.count());
  parallel_each(tracks.count(), 256, [&](Index track) {
    loneliness[track] =
        loneliness_of(tracks.table({track}, plan.key_frames), sample, plan.window_length) /
        plan.freedom();
  });
  return loneliness;
}

}  // namespace lnrsi

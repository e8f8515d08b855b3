#include "motion/track_neighbours.hpp"

#include <algorithm>
#include <limits>

#include "base/job.hpp"
#include "base/lanes.hpp"
#include "base/spread.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr int kTrackNeighbours = kLanes;
/// Few, so that the steps between them are long beside the noise.
constexpr Index kComparedFrames = 4;

/// One step of a track, from one of its frames to a later one.
struct TrackStep {
  Index from;
  Index to;
  float x;  ///< Where it ends.
  float y;
  float dx;
  float dy;
  float horizon;  ///< In steps of this length.
};

LNRSI_VECTORISED void add_step_distances(const TrackTable& table, const TrackStep step, float* sums,
                                         float* counts) {
  const Index n = table.padded();
  const float* const x = table.x.data();
  const float* const y = table.y.data();
  const float* const seen = table.seen.data();
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    const Index from = step.from * n + i;
    const Index to = step.to * n + i;
    const float shared = seen[from] * seen[to];
    const float gap_x = x[to] - step.x;
    const float gap_y = y[to] - step.y;
    const float drift_x = (x[to] - x[from] - step.dx) * step.horizon;
    const float drift_y = (y[to] - y[from] - step.dy) * step.horizon;
    sums[i] += shared * (gap_x * gap_x + gap_y * gap_y + drift_x * drift_x + drift_y * drift_y);
    counts[i] += shared;
  }
}

/// Divides the sums by the counts, which leaves NaN where no step is shared. Returns a distance
/// within which as many other tracks lie as there are lanes: the greatest of each lane's least.
LNRSI_VECTORISED float average_distances(float* sums, const float* counts, Index size) {
  Lanes least = Lanes{} + std::numeric_limits<float>::infinity();
  for (Index i = 0; i < size; i += kLanes) {
    const Lanes means = *as_lanes(sums + i) /= *as_lanes(counts + i);
    least = means > 0 && means < least ? means : least;
  }
  float bound = 0;
  for (int lane = 0; lane < kLanes; ++lane) bound = least[lane] > bound ? least[lane] : bound;
  return bound;
}

TrackTable table_of_every_frame(const Tracks& tracks, const std::vector<Index>& sample) {
  require_memory(3.0 * sizeof(float) * tracks.frames() * std::ssize(sample), "comparing the tracks",
                 "give fewer frames at a time");
  std::vector<KeyFrame> frames(tracks.frames());
  for (Index frame = 0; frame < tracks.frames(); ++frame) frames[frame] = {frame};
  return tracks.table(sample, frames);
}

}  // namespace

TrackNeighbours::TrackNeighbours(const Tracks& tracks, const TrackPlan& plan)
    : tracks_(tracks), plan_(plan), sample_(table_of_every_frame(tracks, plan.sample)) {}

std::pair<VectorF, float> TrackNeighbours::distances_to(Index track, float horizon) const {
  std::vector<Index> frames;
  frames.reserve(tracks_.frames());
  for (Index frame = 0; frame < tracks_.frames(); ++frame) {
    if (tracks_.is_seen(track, frame)) frames.push_back(frame);
  }
  if (frames.size() == 1) frames.push_back(frames[0]);  // A step of no length compares places.
  VectorF sums = VectorF::Zero(sample_.padded());
  VectorF counts = sums;
  const std::vector<Index> compared = spread_indices(std::ssize(frames) - 1, kComparedFrames);
  for (Index i = 1; i < std::ssize(compared); ++i) {
    const Index from = frames[compared[i - 1]];
    const Index to = frames[compared[i]];
    const float x = tracks_.x(track, to);
    const float y = tracks_.y(track, to);
    const float steps = from == to ? 0 : horizon / (to - from);
    add_step_distances(
        sample_, {from, to, x, y, x - tracks_.x(track, from), y - tracks_.y(track, from), steps},
        sums.data(), counts.data());
  }
  const float bound = average_distances(sums.data(), counts.data(), sums.size());
  return {std::move(sums), bound};
}

RowMatrix<int> TrackNeighbours::of(const std::vector<Index>& queries, float stress) const {
  RowMatrix<int> found = RowMatrix<int>::Constant(std::ssize(queries), kTrackNeighbours, -1);
  parallel_each(found.rows(), 64, [&](Index row) {
    const auto [distances, bound] = distances_to(queries[row], stress * plan_.horizon);
    VectorF nearest = VectorF::Constant(kTrackNeighbours, std::numeric_limits<float>::infinity());
    for (int i = 0; i < sample_.tracks; ++i) {
      if (!(distances[i] <= bound)) continue;
      int at = kTrackNeighbours - 1;
      if (!(distances[i] < nearest[at]) || plan_.sample[i] == queries[row]) continue;
      for (; at > 0 && distances[i] < nearest[at - 1]; --at) {
        nearest[at] = nearest[at - 1];
        found(row, at) = found(row, at - 1);
      }
      nearest[at] = distances[i];
      found(row, at) = i;
    }
  });
  return found;
}

}  // namespace lnrsi

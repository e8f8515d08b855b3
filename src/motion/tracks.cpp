#include "motion/tracks.hpp"

#include <algorithm>
#include <compare>
#include <numeric>

#include "runtime/checks.hpp"
#include "runtime/job.hpp"
#include "runtime/text.hpp"

namespace lnrsi {

Tracks::Tracks(const Points& rows) : rows_(rows) {
  check_points(rows, Missing::allowed);
  if (rows.cols() % 2 != 0) {
    throw InputError(text("tracks need an x and a y for each frame, but each has ", rows.cols(),
                          " numbers; give them as n x F x 2"));
  }
  if (frames() < 2) {
    throw InputError("the tracks cover 1 frame, but motion needs at least 2; give more frames");
  }
  sort_tracks();
  measure_units();
}

void Tracks::sort_tracks() {
  std::vector<Index> start(count(), 0);
  for (Index track = 0; track < count(); ++track) {
    while (start[track] < frames() && !is_seen(track, start[track])) ++start[track];
  }
  const auto compare = [&](Index a, Index b) -> std::partial_ordering {
    check_interrupt();
    if (start[a] != start[b]) return start[a] <=> start[b];
    for (Index column = 2 * start[a]; column < rows_.cols(); ++column) {
      const bool seen = is_seen(a, column / 2);
      if (seen != is_seen(b, column / 2)) return seen <=> !seen;
      if (seen && rows_(a, column) != rows_(b, column))
        return rows_(a, column) <=> rows_(b, column);
    }
    return std::partial_ordering::equivalent;
  };
  std::vector<Index> order(count());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::is_lt(compare(a, b)); });
  twins_.resize(count());
  for (const Index track : order) {
    if (distinct_.empty() || std::is_neq(compare(distinct_.back(), track))) {
      distinct_.push_back(track);
    }
    twins_[track] = distinct_.back();
  }
}

void Tracks::measure_units() {
  const auto each_sighting = [&](const auto& visit) {
    for (const Index track : distinct_) {
      check_interrupt();
      for (Index frame = 0; frame < frames(); ++frame) {
        if (is_seen(track, frame)) visit(rows_(track, 2 * frame), rows_(track, 2 * frame + 1));
      }
    }
  };
  // Long doubles hold the square of any double.
  long double sightings = 0;
  long double sum[2] = {0, 0};
  each_sighting([&](double x, double y) {
    sightings += 1;
    sum[0] += x;
    sum[1] += y;
  });
  if (sightings == 0) return;
  for (const int axis : {0, 1}) centre_[axis] = static_cast<double>(sum[axis] / sightings);
  long double scatter = 0;
  each_sighting([&](long double x, long double y) {
    scatter += (x - centre_[0]) * (x - centre_[0]) + (y - centre_[1]) * (y - centre_[1]);
  });
  if (scatter > 0) unit_ = static_cast<double>(std::sqrt(scatter / sightings));
}

TrackTable Tracks::table(const std::vector<Index>& tracks, const std::vector<Index>& frames) const {
  TrackTable result(std::ssize(frames), std::ssize(tracks));
  for (Index i = 0; i < result.tracks; ++i) {
    for (Index f = 0; f < result.frames(); ++f) {
      if (!is_seen(tracks[i], frames[f])) continue;
      result.x(f, i) = x(tracks[i], frames[f]);
      result.y(f, i) = y(tracks[i], frames[f]);
      result.seen(f, i) = 1;
    }
  }
  return result;
}

}  // namespace lnrsi

#include "motion/sightings.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>

#include "base/job.hpp"
#include "base/spread.hpp"
#include "base/text.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// A step this many times as long as another is a jump beside it.
constexpr double kJumpRatio = 5;
constexpr Index kRowsPerScan = 1024;
constexpr Index kMostProbes = 64;
/// Fewer could lie in a line by chance.
constexpr Index kLeastProbedTracks = 6;

}  // namespace

std::optional<double> find_unseen_marker(const Points& tracks) {
  // For each value on the diagonal, the tracks that jump to or from it, less those that walk.
  std::map<double, Index> votes;
  std::mutex mutex;
  parallel_blocks(tracks.rows(), kRowsPerScan, [&](Index first, Index count) {
    std::vector<Eigen::Vector2d> path;
    std::vector<double> steps;
    for (Index track = first; track < first + count; ++track) {
      path.clear();
      std::map<double, Index> visits;
      for_each_position(tracks, track, [&](Index, double x, double y) {
        path.emplace_back(x, y);
        if (x == y) ++visits[x];
      });
      if (visits.empty()) continue;
      const double value =
          std::ranges::max_element(visits, {}, [](auto& visit) { return visit.second; })->first;
      const Eigen::Vector2d place(value, value);
      double jump = std::numeric_limits<double>::infinity();
      steps = {0};
      for (std::size_t i = 1; i < path.size(); ++i) {
        const double step = (path[i] - path[i - 1]).norm();
        if ((path[i] == place) != (path[i - 1] == place))
          jump = std::min(jump, step);
        else if (path[i] != place)
          steps.push_back(step);
      }
      // A track that stays there, or has no step of its own, cannot tell.
      if (std::isinf(jump) || (steps.size() == 1 && tracks.cols() > 4)) continue;
      const std::scoped_lock lock(mutex);
      votes[value] += jump > kJumpRatio * quantile_in_place(steps, 0.9) ? 1 : -1;
    }
  });
  const auto best = std::ranges::max_element(votes, {}, [](auto& vote) { return vote.second; });
  // One track that jumps is just mistracked. Whole pixels make others meet by chance, but not at 0.
  const Index needed =
      best == votes.end() || best->first > 0 ? std::max<Index>(3, tracks.rows() / 100) : 1;
  return best != votes.end() && best->second >= needed ? std::optional(best->first) : std::nullopt;
}

std::string describe_marker(double marker) {
  return text("tracks jump to (", marker, ", ", marker, "), so it was read as unseen");
}

bool runs_across_tracks(const Points& tracks) {
  if (tracks.is_sparse() || tracks.rows() < 3 || tracks.cols() < 2 * kLeastProbedTracks)
    return false;
  // Bends, as a grid of tracks steps as evenly as time does until each line of it ends.
  const auto bend = [&](Index row, Index frame, Index down, Index along) {
    Eigen::Vector2d sum = Eigen::Vector2d::Zero();
    for (const Index i : {0, 1, 2}) {
      const Index column = 2 * (frame + i * along);
      const Eigen::Vector2d place(tracks(row + i * down, column),
                                  tracks(row + i * down, column + 1));
      if (place.x() == place.y()) return std::numeric_limits<double>::quiet_NaN();  // A marker?
      sum += (i == 1 ? -2 : 1) * place;
    }
    return sum.norm();
  };
  double along_rows = 0;
  double down_columns = 0;
  for (const Index row : spread_indices(tracks.rows() - 3, kMostProbes)) {
    for (const Index frame : spread_indices(tracks.cols() / 2 - 3, kMostProbes)) {
      const double along = bend(row, frame, 0, 1);
      const double down = bend(row, frame, 1, 0);
      if (std::isnan(along + down)) continue;
      along_rows += along;
      down_columns += down;
    }
  }
  return along_rows > kJumpRatio * down_columns;
}

Sightings::Sightings(const Points& tracks)
    : tracks_(tracks), marker_(find_unseen_marker(tracks)), lives_(tracks.rows()) {
  parallel_each(tracks.rows(), kRowsPerScan, [&](Index track) {
    Span& life = lives_[track];
    for_each_position(tracks, track, [&](Index frame, double x, double y) {
      if (x != marker_ || y != marker_) life = {life.length() == 0 ? frame : life.first, frame + 1};
    });
  });
}

Matrix Sightings::part(const std::vector<Index>& rows, Span frames) const {
  require_memory(2.0 * sizeof(double) * std::ssize(rows) * frames.length(),
                 text("a table of ", rows.size(), " tracks in ", frames.length(), " frames"));
  Matrix part = Matrix::Constant(std::ssize(rows), 2 * frames.length(),
                                 std::numeric_limits<double>::quiet_NaN());
  parallel_each(part.rows(), kRowsPerScan, [&](Index row) {
    for_each_position(tracks_, rows[row], [&](Index frame, double x, double y) {
      if (frame < frames.first || frame >= frames.end || (x == marker_ && y == marker_)) return;
      part.row(row).segment<2>(2 * (frame - frames.first)) << x, y;
    });
  });
  return part;
}

Matrix Sightings::dense() const {
  std::vector<Index> rows(tracks_.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return part(rows, {0, tracks_.cols() / 2});
}

}  // namespace lnrsi

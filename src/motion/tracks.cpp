#include "motion/tracks.hpp"

#include <algorithm>
#include <compare>
#include <numeric>

#include "base/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kTracksPerTask = 1024;
constexpr Index kKeysPerSort = 16384;

/// Enough of a track to settle most comparisons without a look at its row.
struct TrackKey {
  Index start = 0;
  double x = 0;
  Index track = 0;
};

/// A stable sort on the job's threads.
template <typename Less>
void merge_sort(std::vector<TrackKey>& keys, const Less& less) {
  TrackKey* const all = keys.data();
  parallel_blocks(std::ssize(keys), kKeysPerSort, [&](Index first, Index count) {
    std::stable_sort(all + first, all + first + count, less);
  });
  for (Index sorted = kKeysPerSort; sorted < std::ssize(keys); sorted *= 2) {
    parallel_blocks(std::ssize(keys), 2 * sorted, [&](Index first, Index count) {
      std::inplace_merge(all + first, all + first + std::min(sorted, count), all + first + count,
                         less);
    });
  }
}

}  // namespace

Tracks::Tracks(const Points& rows) : rows_(rows) {
  sort_tracks();
  measure_units();
}

void Tracks::sort_tracks() {
  std::vector<TrackKey> keys(count());
  parallel_each(count(), kTracksPerTask, [&](Index track) {
    Index start = 0;
    while (start < frames() && !is_seen(track, start)) ++start;
    keys[track] = {start, start < frames() ? rows_(track, 2 * start) : 0, track};
  });
  const auto compare = [&](const TrackKey& a, const TrackKey& b) -> std::partial_ordering {
    if (a.start != b.start) return a.start <=> b.start;
    if (a.x != b.x) return a.x <=> b.x;
    for (Index column = 2 * a.start; column < rows_.cols(); ++column) {
      const bool seen = is_seen(a.track, column / 2);
      if (seen != is_seen(b.track, column / 2)) return seen <=> !seen;
      const auto order = rows_(a.track, column) <=> rows_(b.track, column);
      if (seen && std::is_neq(order)) return order;
    }
    return std::partial_ordering::equivalent;
  };
  merge_sort(keys, [&](const TrackKey& a, const TrackKey& b) { return std::is_lt(compare(a, b)); });
  twins_.resize(count());
  distinct_.reserve(count());
  for (Index i = 0; i < count(); ++i) {
    if (i == 0 || std::is_neq(compare(keys[i - 1], keys[i]))) distinct_.push_back(keys[i].track);
    twins_[keys[i].track] = distinct_.back();
  }
}

void Tracks::measure_units() {
  // Long doubles hold the square of any double.
  using Sums = Eigen::Array<long double, 3, 1>;
  const auto sum_over_sightings = [&](const auto& term) {
    std::vector<Sums> sums(1 + distinct_.size() / kTracksPerTask, Sums::Zero());
    parallel_blocks(std::ssize(distinct_), kTracksPerTask, [&](Index first, Index length) {
      const Matrix rows = rows_.copy<double>({&distinct_[first], &distinct_[first] + length});
      Sums sum = Sums::Zero();
      for (const double* at = rows.data(); at < rows.data() + rows.size(); at += 2) {
        if (!std::isnan(at[0]) && !std::isnan(at[1])) sum += term(Sums(at[0], at[1], 1));
      }
      sums[first / kTracksPerTask] = sum;
    });
    return std::accumulate(sums.begin() + 1, sums.end(), sums[0]);
  };
  const Sums total = sum_over_sightings([](const Sums& sighting) { return sighting; });
  if (total[2] == 0) return;
  for (const int axis : {0, 1}) centre_[axis] = static_cast<double>(total[axis] / total[2]);
  const Sums centre(centre_[0], centre_[1], 1);
  const long double scatter = sum_over_sightings([&](const Sums& sighting) -> Sums {
                                return (sighting - centre).square();
                              }).sum();
  if (scatter > 0) unit_ = static_cast<double>(std::sqrt(scatter / total[2]));
}

TrackTable Tracks::table(const std::vector<Index>& tracks,
                         const std::vector<KeyFrame>& keys) const {
  TrackTable result(std::ssize(keys), std::ssize(tracks));
  for (Index i = 0; i < result.tracks; ++i) {
    for (Index key = 0; key < result.frames(); ++key) {
      Eigen::Array2f sum = Eigen::Array2f::Zero();
      for (const Index frame : keys[key])
        sum += Eigen::Array2f(x(tracks[i], frame), y(tracks[i], frame));
      if (sum.hasNaN()) continue;
      result.x(key, i) = sum[0] / std::ssize(keys[key]);
      result.y(key, i) = sum[1] / std::ssize(keys[key]);
      result.seen(key, i) = 1;
    }
  }
  return result;
}

}  // namespace lnrsi

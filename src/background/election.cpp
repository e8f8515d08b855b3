#include "background/election.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "background/patches.hpp"
#include "base/job.hpp"

namespace lnrsi {
namespace {

/// Added to the number of recurrences before its logarithm.
constexpr float kUnseenRecurrences = 0.3F;
/// The remembered background counts as if this share of the sketches showed it.
constexpr float kMemoryShare = 0.2F;
/// Patches with a larger gap show different things.
constexpr float kDifferentGap = 0.008F;
/// A region's outline is judged as if this many more of its cells told nothing.
constexpr float kSilentOutline = 15;
/// The share of the gap along an outline that must be the leader's own texture for it to count as
/// an object at all, and for certain.
constexpr float kDoubtfulOutline = 0.25F;
constexpr float kSureOutline = 0.5F;
/// A sure outline outweighs e^4 times as many recurrences: more than a window has.
constexpr float kOutlineWeight = 4;
/// What blinks is there in this share of the sketches, and switches on or off this many times.
constexpr float kBlinkingShare = 0.15F;
constexpr Index kFewestBlinks = 8;
/// Scores are shared between nearby cells, so that they choose alike.
constexpr int kScoreBlurs = 3;
constexpr float kRelitGainWeight = kGainWeight / 100;

std::vector<int> highest_rows(const Plane& scores) {
  std::vector<int> rows(scores.cols());
  Plane best = scores.row(0);
  for (int s = 1; s < scores.rows(); ++s) {
    for (Index cell = 0; cell < scores.cols(); ++cell) {
      rows[cell] = scores(s, cell) > best(cell) ? s : rows[cell];
      best(cell) = std::max(best(cell), scores(s, cell));
    }
  }
  return rows;
}

template <typename Visit>
void each_neighbour(const Grid& grid, int cell, const Visit& visit) {
  const int cols = grid.cols;
  const int row = cell / cols;
  const int col = cell % cols;
  for (int y = std::max(0, row - 1); y < std::min<int>(grid.rows, row + 2); ++y) {
    for (int x = std::max(0, col - 1); x < std::min(cols, col + 2); ++x) visit(y * cols + x);
  }
}

/// Calls visit(cells) on each connected region of the cells that pass the test.
template <typename Test, typename Visit>
void each_region(const Grid& grid, const Test& test, const Visit& visit) {
  std::vector<char> waiting(grid.cells());
  for (int cell = 0; cell < grid.cells(); ++cell) waiting[cell] = test(cell);
  std::vector<int> region;
  for (int start = 0; start < grid.cells(); ++start) {
    if (!std::exchange(waiting[start], 0)) continue;
    region.assign(1, start);
    for (std::size_t next = 0; next < region.size(); ++next) {
      each_neighbour(grid, region[next], [&](int beside) {
        if (std::exchange(waiting[beside], 0)) region.push_back(beside);
      });
    }
    visit(region);
  }
}

/// From 0 to 1 in and around each region where a look that recurs differs from the leader: how
/// surely the leader is an object there. `excess` is the leader's texture less that look's.
Plane challenge_leader(const Grid& grid, const float* scores, const float* gaps,
                       const Plane& excess) {
  const float recurs = std::log(1 + kUnseenRecurrences);
  Plane verdicts = Plane::Zero(1, grid.cells());
  const auto is_rival = [&](int cell) {
    return gaps[cell] > kDifferentGap && scores[cell] > recurs;
  };
  each_region(grid, is_rival, [&](const std::vector<int>& region) {
    float lead = 0;
    float length = kSilentOutline;
    for (const int cell : region) {
      bool on_outline = false;
      each_neighbour(grid, cell, [&](int beside) { on_outline |= gaps[beside] <= kDifferentGap; });
      if (!on_outline) continue;
      lead += std::clamp(excess(cell) / gaps[cell], -1.0F, 1.0F);
      ++length;
    }
    const float verdict =
        std::min(1.0F, (lead / length - kDoubtfulOutline) / (kSureOutline - kDoubtfulOutline));
    if (verdict <= 0) return;
    for (const int cell : region) {
      each_neighbour(grid, cell,
                     [&](int beside) { verdicts(beside) = std::max(verdicts(beside), verdict); });
    }
  });
  return verdicts;
}

/// 1 where sketch s differs from the leader by something that comes and goes in one place. An
/// object that keeps passing has an outline that seldom recurs, and one that pauses comes once.
Plane find_blinking(const Grid& grid, const Plane& recurrences, const Plane& gaps, Index s) {
  Plane blinking = Plane::Zero(1, grid.cells());
  const auto differs = [&](int cell) { return gaps(s, cell) > kDifferentGap; };
  const auto blinks = [&](int cell) {
    if (recurrences(s, cell) < kBlinkingShare * gaps.rows()) return false;
    const auto changed = gaps.col(cell) > kDifferentGap;
    return (changed.head(gaps.rows() - 1) != changed.tail(gaps.rows() - 1)).count() >=
           kFewestBlinks;
  };
  each_region(grid, differs, [&](const std::vector<int>& region) {
    if (!std::ranges::all_of(region, blinks)) return;
    for (const int cell : region) blinking(cell) = 1;
  });
  return blinking;
}

}  // namespace

Election elect_background(const Sketches& sketches, const Plane& memory) {
  const Grid& grid = sketches.grid;
  const Patches patches(sketches);
  const Plane recurrences = patches.recurrences();
  Plane scores = recurrences;
  if (memory.size() > 0)
    scores.row(0) += kMemoryShare * sketches.count() * memory.isFinite().cast<float>();
  parallel_for(sketches.count(), [&](Index s) {
    scores.row(s) = (scores.row(s) + kUnseenRecurrences).log();
    for (int pass = 0; pass < kScoreBlurs; ++pass) blur_cells(&scores(s, 0), grid.rows, grid.cols);
    scores.row(s) -= 2 * kOutlineWeight * (1 - sketches.coverage.row(s));
  });

  const std::vector<int> leaders = highest_rows(scores);
  PatchGaps parts = patches.gaps_from(leaders);
  const Plane gaps = parts.shape + kGainWeight * parts.gain;
  const Plane textures = patches.textures_of(leaders);
  Election election{.blinking = Plane(scores.rows(), scores.cols())};
  parallel_for(sketches.count(), [&](Index s) {
    election.blinking.row(s) = find_blinking(grid, recurrences, gaps, s);
    const Plane excess = textures - patches.textures().row(s);
    scores.row(s) += kOutlineWeight * challenge_leader(grid, &scores(s, 0), &gaps(s, 0), excess);
  });

  const std::vector<int> winners = highest_rows(scores);
  election.textures = patches.textures_of(winners);
  Eigen::Array<float, 1, Eigen::Dynamic> relit_weights(grid.cells());
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    // An object that has stood here may differ from a plain wall in nothing but brightness.
    relit_weights[cell] = winners[cell] == leaders[cell] ? kRelitGainWeight : kGainWeight;
    const float level = kDarkLevel + sketches.levels[winners[cell]].col(cell).mean();
    election.textures(cell) *= level * level;
  }
  parts = patches.gaps_from(winners);
  election.likeness =
      patches.likeness(parts.shape + parts.gain.rowwise() * relit_weights, winners) *
      sketches.coverage;
  return election;
}

}  // namespace lnrsi

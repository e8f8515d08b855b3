#include "motion/motion_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "lnrsi/score.hpp"
#include "motion/rigid/merging.hpp"

namespace lnrsi {
namespace {

/// Smaller pieces fit any motion.
constexpr int kTracksPerPiece = 10;
/// Rounds of polishing.
constexpr int kPieceRounds = 1;
constexpr int kGroupRounds = 4;
constexpr double kTrackSpectrumTolerance = 1e-3;
/// Groupings that differ in less than this share of tracks are one start.
constexpr double kLikeGroupings = 0.05;
constexpr double kNegligibleEigenvalue = 1e-3;

}  // namespace

MotionSearch::MotionSearch(const std::vector<TrackGraph>& graphs, const RigidGroups& rigid,
                           MotionSearchOptions options, Summary& summary)
    : rigid_(rigid), options_(std::move(options)), spectra_(graphs.size()) {
  const auto n = static_cast<int>(graphs.front().affinity.rows());
  int widest = options_.most + 1;
  for (const int spare : options_.effort.spare_pieces) {
    const int pieces = std::min(options_.most + spare, n / kTracksPerPiece);
    if (!options_.refine || options_.most == 1 || pieces <= options_.fewest) continue;
    if (!merges_.empty() && merges_.back().pieces == pieces) continue;
    for (Index graph = 0; graph < std::ssize(graphs); ++graph)
      merges_.push_back({graph, pieces, {}});
    widest = std::max(widest, pieces);
  }
  {
    const Stage stage("spectrum", summary);
    parallel_for(std::ssize(graphs), [&](Index graph) {
      spectra_[graph] =
          laplacian_spectrum(graphs[graph].affinity, std::min(widest, n),
                             {.tolerance = kTrackSpectrumTolerance, .seed = options_.seed});
    });
  }
  const Stage stage("refine", summary);
  parallel_for(std::ssize(merges_), [&](Index i) {
    MergeRun& run = merges_[i];
    run.levels = merge_pieces(rigid, graphs[run.graph].affinity,
                              rigid.polished(cut(run.graph, run.pieces), kPieceRounds),
                              std::max(options_.fewest, 2));
  });
  std::set<Members> blocks;
  for (const MergeRun& run : merges_) {
    for (const Labels& level : run.levels) {
      if (level.empty()) continue;
      for (Members& block : group_members(level)) {
        if (std::ssize(block) >= kTracksPerPiece) blocks.insert(std::move(block));
      }
    }
  }
  blocks_.assign(blocks.begin(), blocks.end());
}

Labels MotionSearch::cut(Index graph, int k) const {
  Labels labels = cut_spectrum(spectra_[graph], k, options_.seed);
  std::ranges::replace(labels, kRejected, 0);  // Isolated tracks move when they are polished.
  return labels;
}

double MotionSearch::eigengap(Index k) const {
  double total = 0;
  for (const Spectrum& spectrum : spectra_) {
    if (k >= spectrum.values.size()) continue;
    total += std::log((spectrum.values[k] + kNegligibleEigenvalue) /
                      (spectrum.values[k - 1] + kNegligibleEigenvalue));
  }
  return total / static_cast<double>(spectra_.size());
}

MotionCandidate MotionSearch::search(int k, const MotionEffort& effort) const {
  std::vector<MotionCandidate> candidates;
  candidates.reserve(spectra_.size() + merges_.size());
  for (Index graph = 0; graph < std::ssize(spectra_); ++graph) {
    candidates.push_back({.labels = cut(graph, k), .graph = graph});
  }
  for (const MergeRun& run : merges_) {
    if (k < 2 || k >= std::ssize(run.levels)) continue;
    candidates.push_back({.labels = run.levels[k - 1], .graph = run.graph});
  }
  parallel_for(std::ssize(candidates), [&](Index i) {
    MotionCandidate& candidate = candidates[i];
    if (options_.refine) candidate.labels = rigid_.polished(candidate.labels, kGroupRounds);
    candidate.k = count_groups(candidate.labels);
    candidate.cost = rigid_.cost(candidate.labels);
  });
  const auto rank = [](const MotionCandidate& candidate) {
    return std::pair(-candidate.k, candidate.cost);
  };
  std::ranges::stable_sort(candidates, {}, rank);
  std::vector<MotionCandidate> starts;
  for (MotionCandidate& candidate : candidates) {
    const auto is_like = [&](const MotionCandidate& start) {
      return score(start.labels, candidate.labels).error < kLikeGroupings;
    };
    if (std::ssize(starts) < effort.starts && std::ranges::none_of(starts, is_like)) {
      starts.push_back(std::move(candidate));
    }
  }
  for (MotionCandidate& start : starts) {
    start.labels = exchange_groups(rigid_, start.labels, blocks_, effort.exchanges);
    start.cost = rigid_.cost(start.labels);
  }
  return std::ranges::min(starts, {}, rank);
}

}  // namespace lnrsi

#include "motion/motion_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "motion/rigid/merging.hpp"

namespace lnrsi {
namespace {

/// Smaller pieces fit any motion.
constexpr int kTracksPerPiece = 10;
constexpr double kTrackSpectrumTolerance = 1e-3;
constexpr double kNegligibleEigenvalue = 1e-3;

}  // namespace

MotionSearch::MotionSearch(const std::vector<TrackGraph>& graphs, const RigidGroups& rigid,
                           const MotionSearchOptions& options, Summary& summary)
    : rigid_(rigid), options_(options), spectra_(graphs.size()) {
  const auto n = static_cast<int>(graphs.front().affinity.rows());
  const int pieces = std::min(options_.pieces, n / kTracksPerPiece);
  const bool merges = options_.refine && options_.most > 1 && pieces > options_.fewest;
  const int widest = std::max(options_.most + 1, merges ? pieces : 0);
  if (merges) merges_.resize(graphs.size());
  {
    const Stage stage("spectrum", summary);
    parallel_for(std::ssize(graphs), [&](Index graph) {
      spectra_[graph] =
          laplacian_spectrum(graphs[graph].affinity, std::min(widest, n),
                             {.tolerance = kTrackSpectrumTolerance, .seed = options_.seed});
    });
  }
  const Stage stage("refine", summary);
  parallel_for(std::ssize(merges_), [&](Index graph) {
    merges_[graph] = merge_pieces(rigid, graphs[graph].affinity,
                                  rigid.polished(cut(graph, pieces), /*rounds=*/1),
                                  std::max(options_.fewest, 2));
  });
  std::set<Members> blocks;
  for (const std::vector<Labels>& levels : merges_) {
    for (const Labels& level : levels) {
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

MotionCandidate MotionSearch::search(int k, int exchanges) const {
  std::vector<MotionCandidate> candidates;
  candidates.reserve(spectra_.size() + merges_.size());
  for (Index graph = 0; graph < std::ssize(spectra_); ++graph) {
    candidates.push_back({.labels = cut(graph, k), .graph = graph});
  }
  for (Index graph = 0; graph < std::ssize(merges_); ++graph) {
    if (k < 2 || k >= std::ssize(merges_[graph])) continue;
    candidates.push_back({.labels = merges_[graph][k - 1], .graph = graph});
  }
  parallel_for(std::ssize(candidates), [&](Index i) {
    MotionCandidate& candidate = candidates[i];
    if (options_.refine) candidate.labels = rigid_.polished(candidate.labels);
    candidate.k = count_groups(candidate.labels);
    candidate.cost = rigid_.cost(candidate.labels);
  });
  MotionCandidate best = std::ranges::min(candidates, {}, [](const MotionCandidate& candidate) {
    return std::pair(-candidate.k, candidate.cost);
  });
  best.labels = exchange_groups(rigid_, best.labels, blocks_, exchanges);
  return best;
}

}  // namespace lnrsi

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cuts/spectral/spectral.hpp"
#include "motion/rigid/rigid_groups.hpp"
#include "motion/track_graph.hpp"

namespace lnrsi {

struct MotionCandidate {
  Labels labels;
  int k = 1;
  Index graph = 0;  ///< The one that proposed it.
  double cost = 0;
};

struct MotionEffort {
  int sweeps = 0;  ///< Of each rigid fit.
  /// Each graph is also cut into this many pieces more than there are groups, to be merged.
  std::vector<int> spare_pieces;
  int starts = 1;     ///< How many of the best groupings go through exchange_groups().
  int exchanges = 0;  ///< The blocks that it tries in each round.
};

struct MotionSearchOptions {
  int fewest = 1;  ///< The numbers of groups that will be asked for.
  int most = 1;
  MotionEffort effort;
  bool refine = true;
  std::uint64_t seed = 0;
};

/// Draws groupings from the graphs and picks among them by rigidity and coherence.
class MotionSearch {
 public:
  /// The graphs and `rigid` must outlive this.
  MotionSearch(const std::vector<TrackGraph>& graphs, const RigidGroups& rigid,
               MotionSearchOptions options, Summary& summary);

  /// The best grouping with k groups, or with as many as the graphs could tell apart.
  [[nodiscard]] MotionCandidate best(int k) const { return search(k, options_.effort); }
  /// The same with less effort, which is enough to judge k by.
  [[nodiscard]] MotionCandidate first_try(int k) const {
    return search(k, {.starts = 1, .exchanges = std::min(options_.effort.exchanges, 2)});
  }

  /// The logarithm of the ratio of eigenvalue k + 1 to eigenvalue k, averaged over the graphs.
  [[nodiscard]] double eigengap(Index k) const;

  [[nodiscard]] const Spectrum& spectrum(Index graph) const { return spectra_[graph]; }

 private:
  struct MergeRun {
    Index graph;
    int pieces;
    std::vector<Labels> levels;
  };

  [[nodiscard]] MotionCandidate search(int k, const MotionEffort& effort) const;
  [[nodiscard]] Labels cut(Index graph, int k) const;

  const RigidGroups& rigid_;
  MotionSearchOptions options_;
  std::vector<Spectrum> spectra_;
  std::vector<MergeRun> merges_;
  std::vector<Members> blocks_;  ///< Every group that the merges passed through.
};

}  // namespace lnrsi

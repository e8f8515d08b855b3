#pragma once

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

struct MotionSearchOptions {
  int fewest = 1;  ///< The numbers of groups that will be asked for.
  int most = 1;
  int pieces = 0;     ///< Each graph is also cut into this many, to be merged.
  int exchanges = 0;  ///< The blocks that exchange_groups() tries in each round.
  bool refine = true;
  std::uint64_t seed = 0;
};

/// Draws groupings from the graphs and picks among them by rigidity and coherence.
class MotionSearch {
 public:
  /// The graphs and `rigid` must outlive this.
  MotionSearch(const std::vector<TrackGraph>& graphs, const RigidGroups& rigid,
               const MotionSearchOptions& options, Summary& summary);

  /// The best grouping with k groups, or with as many as the graphs could tell apart.
  [[nodiscard]] MotionCandidate best(int k) const { return search(k, options_.exchanges); }
  /// The same with less effort, which is enough to judge k by.
  [[nodiscard]] MotionCandidate first_try(int k) const { return search(k, 1); }

  /// The logarithm of the ratio of eigenvalue k + 1 to eigenvalue k, averaged over the graphs.
  [[nodiscard]] double eigengap(Index k) const;

  [[nodiscard]] const Spectrum& spectrum(Index graph) const { return spectra_[graph]; }

 private:
  [[nodiscard]] MotionCandidate search(int k, int exchanges) const;
  [[nodiscard]] Labels cut(Index graph, int k) const;

  const RigidGroups& rigid_;
  MotionSearchOptions options_;
  std::vector<Spectrum> spectra_;
  std::vector<std::vector<Labels>> merges_;  ///< The levels of each graph's pieces.
  std::vector<Members> blocks_;              ///< Every group that the merges passed through.
};

}  // namespace lnrsi

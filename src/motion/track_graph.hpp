#pragma once

#include <vector>

#include "lnrsi/parameters.hpp"
#include "lnrsi/summary.hpp"
#include "motion/track_plan.hpp"
#include "solvers/dense.hpp"

namespace lnrsi {

/// The weights of one LNRSI problem. Each window divides them by its number of tracks.
struct TrackSetting {
  double fit = 0;
  double locality = 0;
  /// Adds each track's position times its displacement, which straightens perspective.
  bool lifted = false;
  Signs signs = Signs::positive;
};

/// The settings to try: fewer for each that `parameters` fixes.
[[nodiscard]] std::vector<TrackSetting> track_settings(const TrackPlan& plan,
                                                       const Parameters& parameters);

/// Both graphs are over the sample, and averaged over the windows that each pair shares.
struct TrackGraph {
  TrackSetting setting;
  Graph representation;
  Graph affinity;
  Index rank = 0;           ///< The highest of any window.
  Convergence convergence;  ///< Of the window that ended furthest from its optimum.
};

/// Solves LNRSI in each window of `sample`, the plan's tracks at its key frames.
[[nodiscard]] TrackGraph learn_track_graph(const TrackTable& sample, const TrackPlan& plan,
                                           const TrackSetting& setting,
                                           const Parameters& parameters);

/// Refuses a plan whose graphs would not fit in memory.
void require_graph_memory(const TrackPlan& plan, const Parameters& parameters);

/// Records the settings behind a graph and how its solver ended.
void describe_graph(const TrackGraph& graph, const Parameters& parameters, Summary& summary);

}  // namespace lnrsi

#include "motion/stretch.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/job.hpp"
#include "base/text.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"
#include "motion/labelling.hpp"
#include "motion/mismatches.hpp"
#include "motion/motion_count.hpp"
#include "motion/motion_search.hpp"
#include "motion/track_graph.hpp"
#include "motion/track_neighbours.hpp"

namespace lnrsi {
namespace {

constexpr int kMostEstimatedMotions = 8;
/// Log odds below which the user hears that the given k splits a motion.
constexpr double kDoubtfulSeparation = -3;
/// Weak edges between neighbours keep a few mistracked points from forming an island in the graph,
/// which would take a whole group. This is their share of the graph's weight.
constexpr float kNeighbourAffinity = 1e-3F;
/// Steps that look at every pair of groups are left out when there are more groups than this.
constexpr int kMostComparedGroups = 12;

struct MotionEffort {
  int sweeps;        ///< Of each rigid fit.
  int spare_pieces;  ///< Beyond the number of groups.
  int exchanges;
};
constexpr MotionEffort kWholeEffort{12, 6, 1};
/// Broken tracks have weaker graphs, and fits that converge more slowly.
constexpr MotionEffort kBrokenEffort{60, 12, 6};

/// A handful of tracks cannot represent each other, which leaves their graph empty. Nearness,
/// mostly in velocity, then stands in for it.
void fill_empty_graph(const TrackNeighbours& search, const TrackPlan& plan, Graph& affinity,
                      Summary& summary) {
  if (affinity.nonZeros() >= affinity.rows() || affinity.rows() < 2) return;
  const RowMatrix<int> neighbours = search.of(plan.sample, 10);
  MatrixF weights = (neighbours.array() >= 0).cast<float>();
  for (Index rank = 1; rank < weights.cols(); ++rank) weights.rightCols(weights.cols() - rank) /= 4;
  affinity = symmetrised(graph_from_rows(neighbours, weights));
  const std::string warning =
      "too few tracks represent each other, so a graph joins those that move alike";
  if (std::ranges::count(summary.warnings, warning) == 0) summary.warn(WarningKind::other, warning);
}

void describe_plan(const Tracks& tracks, const TrackPlan& plan, Summary& summary) {
  summary.set("key_frames", std::int64_t{std::ssize(plan.key_frames)});
  summary.set("windows", std::int64_t{std::ssize(plan.windows)});
  if (plan.sample.size() == tracks.distinct().size()) return;
  summary.notes.push_back(text("the graph holds ", plan.sample.size(), " of the ", tracks.count(),
                               " tracks; each of the others joined the motion that fits it best"));
}

/// Segments the tracks, learning the motions from those that are not `banned`.
Grouping group_tracks(const Tracks& tracks, const std::vector<bool>& banned,
                      const MotionOptions& options, Summary summary) {
  const TrackPlan plan =
      as_stage("prepare", summary, [&] { return plan_tracks(tracks, banned, options.seed); });
  if (banned[plan.sample[0]]) {
    summary.warn(WarningKind::groups,
                 "every track looks like a mismatch, so the groups may mean nothing");
  }
  require_graph_memory(plan, options.parameters);
  const TrackNeighbours neighbours(tracks, plan);
  const TrackTable sample = tracks.table(plan.sample, plan.key_frames);
  const std::vector<TrackSetting> settings = track_settings(plan, options.parameters);
  std::vector<TrackGraph> graphs(settings.size());
  {
    const Stage stage("representation", summary);
    parallel_for(std::ssize(settings), [&](Index i) {
      graphs[i] = learn_track_graph(sample, plan, settings[i], options.parameters);
    });
  }

  const MotionEffort effort = plan.is_whole() ? kWholeEffort : kBrokenEffort;
  Coherence scene{sample, neighbours.of(plan.sample), plan.horizon / plan.stride};
  const Graph near =
      symmetrised(graph_from_rows(scene.neighbours, (scene.neighbours.array() >= 0).cast<float>()));
  for (TrackGraph& graph : graphs) {
    fill_empty_graph(neighbours, plan, graph.affinity, summary);
    graph.affinity += kNeighbourAffinity * graph.affinity.sum() / std::max(near.sum(), 1.0F) * near;
  }
  const RigidGroups rigid(std::move(scene),
                          {.sweeps = effort.sweeps, .has_strays = options.outliers});
  const int most = std::min<Index>(options.k.value_or(kMostEstimatedMotions), sample.tracks);
  const MotionSearch search(graphs, rigid,
                            {.fewest = options.k ? most : 1,
                             .most = most,
                             .pieces = (options.k ? most : (most + 2) / 2) + effort.spare_pieces,
                             .exchanges = most > kMostComparedGroups ? 0 : effort.exchanges,
                             .refine = options.refine,
                             .seed = options.seed},
                            summary);
  MotionCandidate chosen;
  {
    const Stage stage("refine", summary);
    chosen = options.k ? search.best(most) : count_motions(search, rigid, most, summary);
    if (options.k && chosen.k > 1 && chosen.k <= kMostComparedGroups &&
        separation(search, rigid, chosen.labels) < kDoubtfulSeparation) {
      summary.warn(WarningKind::groups,
                   text("two groups move like one rigid body, so there may be fewer than ",
                        chosen.k, " motions"));
    }
  }

  const TrackGraph& graph = graphs[chosen.graph];
  const Spectrum& spectrum = search.spectrum(chosen.graph);
  describe_graph(graph, options.parameters, summary);
  summary.set("refine", options.refine);
  describe_plan(tracks, plan, summary);
  Grouping result{.representation = renumbered(graph.representation, plan.sample, tracks.count()),
                  .affinity = renumbered(graph.affinity, plan.sample, tracks.count()),
                  .eigenvalues = spectrum.values,
                  .summary = std::move(summary)};
  label_every_track(tracks, plan, neighbours, rigid, chosen.labels,
                    spectrum.vectors.leftCols(std::min<Index>(chosen.k, spectrum.vectors.cols())),
                    result);
  return result;
}

/// Mistracked points distort the graph and may take a group, so the motions are learned without
/// those that no neighbour bears out, and then without those that fit no motion.
Grouping group_sound_tracks(const Tracks& tracks, const MotionOptions& options, Summary summary) {
  const VectorF loneliness =
      as_stage("prepare", summary, [&] { return measure_loneliness(tracks, options.seed); });
  const auto group_without = [&](const std::vector<bool>& banned, Summary so_far) {
    Grouping result = group_tracks(tracks, banned, options, std::move(so_far));
    // A mismatch often fits some motion by chance, so a lonely track must fit closely.
    result.outlier_scores.array() *= 1 + loneliness.array();
    return result;
  };
  std::vector<bool> banned;
  for (const float lonely : loneliness) banned.push_back(lonely > 1);
  Grouping result = group_without(banned, std::move(summary));
  const std::vector<bool> at_first = banned;
  if (std::ranges::count(banned, false) == 0) return result;
  for (Index track = 0; track < tracks.count(); ++track) {
    banned[track] =
        result.labels[track] == kRejected || result.outlier_scores[track] > kMistrackedStrain;
  }
  if (banned != at_first)
    take_over(result, group_without(banned, {.stages = result.summary.stages}));
  return result;
}

}  // namespace

Grouping segment_stretch(const Points& rows, const MotionOptions& options) {
  Summary summary;
  const Tracks tracks = as_stage("prepare", summary, [&] { return Tracks(rows); });
  Grouping result = options.outliers ? group_sound_tracks(tracks, options, std::move(summary))
                                     : group_tracks(tracks, std::vector<bool>(tracks.count()),
                                                    options, std::move(summary));
  if (options.k >= std::ssize(tracks.distinct())) {
    for (int label = 0; const Index track : tracks.distinct()) result.labels[track] = label++;
    for (Index track = 0; track < tracks.count(); ++track)
      result.labels[track] = result.labels[tracks.twin(track)];
  }
  return result;
}

}  // namespace lnrsi

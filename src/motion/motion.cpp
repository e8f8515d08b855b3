#include "lnrsi/motion.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/checks.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/score.hpp"
#include "motion/labelling.hpp"
#include "motion/motion_count.hpp"
#include "motion/motion_search.hpp"
#include "motion/track_graph.hpp"
#include "motion/track_neighbours.hpp"

namespace lnrsi {
namespace {

constexpr int kMostEstimatedMotions = 8;
/// A track is mistracked when its error is this many times what is usual in its group.
constexpr float kMistrackedStrain = 8;
/// Log odds below which the user hears that the given k splits a motion.
constexpr double kDoubtfulSeparation = -3;
/// Weak edges between neighbours keep a few mistracked points from forming an island in the graph,
/// which would take a whole group. This is their share of the graph's weight.
constexpr float kNeighbourAffinity = 1e-3F;
/// Steps that look at every pair of groups are left out when there are more groups than this.
constexpr int kMostComparedGroups = 12;

/// Broken tracks have weaker graphs and fits that converge more slowly, so they get more work.
MotionEffort effort_for(const TrackPlan& plan, const MotionOptions& options) {
  // An estimate allows for many motions, which leaves pieces to spare.
  MotionEffort effort{.sweeps = 12, .spare_pieces = {options.k ? 4 : 1}, .exchanges = 1};
  if (!plan.is_whole()) {
    effort = {.sweeps = 30, .spare_pieces = {8, 14}, .starts = 3, .exchanges = 6};
    if (!options.k) effort.spare_pieces = {3, 9};
  }
  if (options.k > kMostComparedGroups) effort.exchanges = 0;
  return effort;
}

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
  if (std::ranges::count(summary.warnings, warning) == 0) summary.warnings.push_back(warning);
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

  const MotionEffort effort = effort_for(plan, options);
  Coherence scene{sample, neighbours.of(plan.sample), {}, plan.horizon / plan.stride};
  const Graph near =
      symmetrised(graph_from_rows(scene.neighbours, (scene.neighbours.array() >= 0).cast<float>()));
  for (TrackGraph& graph : graphs) {
    fill_empty_graph(neighbours, plan, graph.affinity, summary);
    graph.affinity += kNeighbourAffinity * graph.affinity.sum() / std::max(near.sum(), 1.0F) * near;
    scene.affinities.push_back(graph.affinity);
  }
  const RigidGroups rigid(std::move(scene), effort.sweeps);
  const int most = std::min<Index>(options.k.value_or(kMostEstimatedMotions), sample.tracks);
  const MotionSearch search(
      graphs, rigid, {options.k ? most : 1, most, effort, options.refine, options.seed}, summary);
  MotionCandidate chosen;
  {
    const Stage stage("refine", summary);
    chosen = options.k ? search.best(most) : count_motions(search, rigid, most, summary);
    if (options.k && chosen.k > 1 && chosen.k <= kMostComparedGroups &&
        separation(search, rigid, chosen.labels) < kDoubtfulSeparation) {
      summary.warnings.push_back(
          text("two groups move like one rigid body, so there may be fewer than ", chosen.k,
               " motions"));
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

std::vector<bool> mistracked(const Grouping& grouping) {
  std::vector<bool> flags;
  for (const float strain : grouping.outlier_scores) flags.push_back(strain > kMistrackedStrain);
  return flags;
}

}  // namespace

std::vector<std::string> motion_options() {
  return {"low-rank", "solver", "loss",   "locality",  "fit",
          "clean",    "rank",   "affine", "tolerance", "max-iterations"};
}

Grouping segment_motion(const Points& tracks, const MotionOptions& options) {
  const Job job(options.execution);
  Summary summary;
  const Tracks prepared = as_stage("prepare", summary, [&] { return Tracks(tracks); });
  check_k(options.k, tracks.rows());
  check_usable(options.parameters, motion_options(), "motion segmentation");
  check_parameters(options.parameters, tracks.rows(), tracks.cols());

  Grouping result =
      group_tracks(prepared, std::vector<bool>(tracks.rows(), false), options, std::move(summary));
  if (options.outliers) {
    // Mistracked points distort the graph and may take a group, so it is learned again without.
    if (const std::vector<bool> banned = mistracked(result); std::ranges::count(banned, true) > 0) {
      result = group_tracks(prepared, banned, options, {.stages = result.summary.stages});
    }
    const std::vector<bool> rejected = mistracked(result);
    for (Index track = 0; track < tracks.rows(); ++track) {
      if (rejected[track]) result.labels[track] = kRejected;
    }
  }
  if (options.k >= std::ssize(prepared.distinct())) {
    for (Index track = 0; track < tracks.rows(); ++track)
      result.labels[track] = prepared.twin(track);
  }
  result.labels = renumber(std::move(result.labels));
  result.k = count_groups(result.labels);
  if (options.k && result.k < *options.k) {
    result.summary.warnings.push_back(
        text("only ", result.k, " of the ", *options.k, " groups asked for could be told apart"));
  }
  return result;
}

std::vector<Grouping> segment_motions(const std::vector<MotionProblem>& problems,
                                      const MotionOptions& options) {
  const Job job(options.execution);
  std::vector<Grouping> results(problems.size());
  parallel_for(std::ssize(problems), [&](Index i) {
    MotionOptions own = options;
    if (problems[i].k) own.k = problems[i].k;
    results[i] = segment_motion(problems[i].tracks, own);
  });
  return results;
}

}  // namespace lnrsi

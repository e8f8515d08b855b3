#include "lnrsi/motion.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "lnrsi/score.hpp"
#include "motion/motion_count.hpp"
#include "motion/motion_search.hpp"
#include "motion/track_graph.hpp"
#include "motion/track_neighbours.hpp"
#include "runtime/checks.hpp"
#include "runtime/job.hpp"
#include "runtime/text.hpp"

namespace lnrsi {
namespace {

constexpr int kMostEstimatedMotions = 8;
/// A track is mistracked when its error is this many times what is usual in its group.
constexpr float kMistrackedStrain = 8;
/// Log odds below which the user hears that the given k splits a motion.
constexpr double kDoubtfulSeparation = -3;
constexpr Index kPlacedTracksPerTask = 512;

/// Broken tracks have weaker graphs and fits that converge more slowly, so they get more work.
MotionEffort effort_for(const TrackPlan& plan, const MotionOptions& options) {
  if (plan.window_length < std::ssize(plan.key_frames)) return {30, {8, 14}, 3, 6};
  return {12, {options.k ? 4 : 1}, 1, 1};
}

/// A graph over the sample, renumbered as the input is.
Graph in_input_order(const Graph& graph, const std::vector<Index>& sample, Index n) {
  std::vector<Eigen::Triplet<float>> edges;
  edges.reserve(graph.nonZeros());
  for (Index i = 0; i < graph.rows(); ++i) {
    for (Graph::InnerIterator edge(graph, i); edge; ++edge) {
      edges.emplace_back(sample[i], sample[edge.index()], edge.value());
    }
  }
  Graph renumbered(n, n);
  renumbered.setFromTriplets(edges.begin(), edges.end());
  return renumbered;
}

/// Gives every track a label, a score and spectral coordinates, from those of the sample.
void label_every_track(const Tracks& tracks, const TrackPlan& plan,
                       const TrackNeighbours& neighbours, const RigidGroups& rigid,
                       const Labels& sampled, const MatrixF& embedding, Grouping& result) {
  const Stage stage("assign", result.summary);
  const Index n = tracks.count();
  result.labels.assign(n, kRejected);
  result.outlier_scores.resize(n);
  result.embedding.setZero(n, embedding.cols());
  const RigidGroups::Placement own = rigid.place_own(sampled);
  for (Index i = 0; i < std::ssize(plan.sample); ++i) {
    result.labels[plan.sample[i]] = sampled[i];
    result.outlier_scores[plan.sample[i]] = own.strain[i];
    result.embedding.row(plan.sample[i]) = embedding.row(i);
  }
  std::vector<Index> rest = tracks.distinct();
  std::erase_if(rest, [&](Index track) { return result.labels[track] != kRejected; });
  parallel_blocks(std::ssize(rest), kPlacedTracksPerTask, [&](Index first, Index count) {
    const std::vector<Index> block(rest.begin() + first, rest.begin() + first + count);
    const RowMatrix<int> nearest = neighbours.of(block);
    const RigidGroups::Placement placed =
        rigid.place(tracks.table(block, plan.key_frames), nearest, sampled);
    for (Index i = 0; i < count; ++i) {
      result.labels[block[i]] = placed.labels[i];
      result.outlier_scores[block[i]] = placed.strain[i];
      if (nearest(i, 0) >= 0) result.embedding.row(block[i]) = embedding.row(nearest(i, 0));
    }
  });
  for (Index track = 0; track < n; ++track) {
    result.labels[track] = result.labels[tracks.twin(track)];
    result.outlier_scores[track] = result.outlier_scores[tracks.twin(track)];
    result.embedding.row(track) = result.embedding.row(tracks.twin(track));
  }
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
  const TrackPlan plan = plan_tracks(tracks, banned, options.seed);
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
  for (const TrackGraph& graph : graphs) scene.affinities.push_back(graph.affinity);
  const RigidGroups rigid(std::move(scene), effort.sweeps);
  const int most = std::min<Index>(options.k.value_or(kMostEstimatedMotions), sample.tracks);
  const MotionSearch search(
      graphs, rigid, {options.k ? most : 1, most, effort, options.refine, options.seed}, summary);
  MotionCandidate chosen;
  {
    const Stage stage("refine", summary);
    chosen = options.k ? search.best(most) : count_motions(search, rigid, most, summary);
    if (options.k && chosen.k > 1 &&
        separation(search, rigid, chosen.labels) < kDoubtfulSeparation) {
      summary.warnings.push_back(text("two of the ", chosen.k, " groups move like one rigid body, ",
                                      "so there may be fewer motions than that"));
    }
  }

  const TrackGraph& graph = graphs[chosen.graph];
  const Spectrum& spectrum = search.spectrum(chosen.graph);
  describe_graph(graph, options.parameters, summary);
  summary.set("refine", options.refine);
  describe_plan(tracks, plan, summary);
  Grouping result{
      .representation = in_input_order(graph.representation, plan.sample, tracks.count()),
      .affinity = in_input_order(graph.affinity, plan.sample, tracks.count()),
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

Grouping segment_motion(const Points& rows, const MotionOptions& options) {
  const Job job(options.execution);
  const Tracks tracks(rows);
  check_k(options.k, rows.rows());
  check_usable(options.parameters,
               {"low-rank", "solver", "loss", "locality", "fit", "clean", "rank", "affine",
                "tolerance", "max-iterations"},
               "motion segmentation");
  check_parameters(options.parameters, rows.rows(), rows.cols());

  Grouping result = group_tracks(tracks, std::vector<bool>(rows.rows(), false), options, {});
  if (options.outliers) {
    // Mistracked points distort the graph and may take a group, so it is learned again without.
    if (const std::vector<bool> banned = mistracked(result); std::ranges::count(banned, true) > 0) {
      result = group_tracks(tracks, banned, options, {.stages = result.summary.stages});
    }
    const std::vector<bool> rejected = mistracked(result);
    for (Index track = 0; track < rows.rows(); ++track) {
      if (rejected[track]) result.labels[track] = kRejected;
    }
  }
  result.labels = renumber(std::move(result.labels));
  result.k = std::ranges::max(result.labels) + 1;
  if (options.k && result.k < *options.k) {
    result.summary.warnings.push_back(text("the tracks could be told apart into ", result.k,
                                           " groups, not the ", *options.k, " asked for"));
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

#include "cluster/finish.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/doubts.hpp"
#include "cluster/ending.hpp"
#include "cluster/exemplars.hpp"
#include "cluster/model.hpp"
#include "cuts/piles.hpp"
#include "cuts/spectral/islands.hpp"
#include "features/row_keys.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/score.hpp"
#include "refine/outliers.hpp"
#include "refine/polish.hpp"

namespace lnrsi {
namespace {

/// More eigenvectors would take longer than all the rest.
constexpr int kMostEmbeddingColumns = 100;
/// Eigenvectors that no cut needs are only looked at.
constexpr double kShownTolerance = 3e-3;
constexpr Index kCentreMembers = 256;
/// Exemplars are few, so new points are coded as for groups of this size.
constexpr Index kSmallGroup = 10;

bool finds_subspaces(const Candidate& candidate) {
  return !candidate.graph.empty() && find_space(candidate.space).metric == Metric::angular &&
         find_graph(candidate.graph).refinement == GraphKind::Refinement::subspaces;
}

/// Moves points between subspaces where that explains them better, and scores the outliers.
VectorF refine_and_score(const View& view, const Candidate& leader, bool may_move, int k,
                         std::uint64_t seed, Labels& labels) {
  const Neighbourhoods& near = view.near;
  if (may_move && finds_subspaces(leader)) {
    labels = polish_groups({near.points, near.metric, near.near}, labels, k, seed);
  }
  // Whitening draws every stray point towards the same weak directions, where they look alike.
  const std::optional<MatrixF> plain = unwhitened(view.space, near.points);
  Outliers outliers =
      find_outliers({plain ? *plain : near.points, near.metric, near.near}, labels, k);
  if (may_move) labels = std::move(outliers.labels);
  return std::move(outliers.scores);
}

/// The graph on the input's rows. Each copy is linked to its first as strongly as that is to the
/// rest, if `tie_copies`.
Graph on_input(const Graph& graph, const Nodes& nodes, bool tie_copies) {
  const Index n = std::ssize(nodes.of_point);
  Graph spread = renumbered(graph, nodes.first, n);
  if (!tie_copies || n == nodes.count()) return spread;
  const VectorF degrees = graph * VectorF::Ones(graph.cols());
  const Graph ties = assemble_graph(n, n, [&](Index i, const auto& emit) {
    const int node = nodes.of_point[i];
    if (node != kRejected && nodes.first[node] != i)
      emit(nodes.first[node], degrees[node] > 0 ? degrees[node] : 1);
  });
  return spread + ties + transposed(ties);
}

void add_graphs(CutGraph& cut, Graph& representation, const Nodes& nodes, int k, std::uint64_t seed,
                Grouping& result) {
  const int columns = std::min(k, kMostEmbeddingColumns);
  if (!cut.spectrum) {
    cut.spectrum =
        laplacian_spectrum(cut.graph.affinity, columns + kSpareEigenvalues,
                           {.tolerance = kShownTolerance, .seed = seed, .accurate = columns});
  }
  result.eigenvalues = cut.spectrum->values;
  MatrixF& vectors = cut.spectrum->vectors;
  if (vectors.cols() < columns)
    vectors.conservativeResizeLike(MatrixF::Zero(vectors.rows(), columns));
  result.embedding = spread_rows(MatrixF(vectors.leftCols(columns)), nodes.of_point, 0);
  vectors.resize(0, 0);
  if (nodes.count() == std::ssize(nodes.of_point) && std::ranges::is_sorted(nodes.first)) {
    result.representation.swap(representation);
    result.affinity.swap(cut.graph.affinity);
    return;
  }
  take_over(result.representation, on_input(representation, nodes, false));
  Graph().swap(representation);
  take_over(result.affinity, on_input(cut.graph.affinity, nodes, true));
}

/// The known groups keep their numbers, and new ones follow the largest of those.
Labels numbers_for(const Labels& known, int k) {
  Labels numbers = labels_in_use(known);
  while (!numbers.empty() && std::ssize(numbers) < k) numbers.push_back(numbers.back() + 1);
  return numbers;
}

MatrixF group_centres(const Model& model, Metric metric) {
  const auto members = group_members(places_among(model.labels, model.groups()));
  MatrixF centres(members.size(), model.exemplars.cols());
  for (Index group = 0; group < centres.rows(); ++group) {
    const Index count =
        metric == Metric::angular ? 1 : std::min(kCentreMembers, std::ssize(members[group]));
    centres.row(group) =
        model.exemplars(std::span(members[group].data(), count), Eigen::all).colwise().mean();
  }
  return centres;
}

void record_leader(const Candidate& leader, const View& view, const LocalOptions& local,
                   Summary& summary) {
  summary.set("space", leader.space);
  summary.set("whitening", std::int64_t{leader.whitening});
  summary.set("rank", std::int64_t{view.near.points.cols()});
  summary.set("graph", leader.graph);
  summary.set("neighbours", std::int64_t{local.neighbours});
  summary.set("fit", local.fit);
  summary.set("locality", local.locality);
}

}  // namespace

Known known_on(const Nodes& input, const ClusterOptions& options) {
  if (options.known.empty()) return {};
  if (options.known.size() != input.of_point.size()) {
    throw InputError(text("there are ", options.known.size(), " known labels for ",
                          input.of_point.size(), " points; give -1 for each unknown one"));
  }
  const Labels numbers = labels_in_use(options.known);
  const Labels places = places_among(options.known, numbers);
  Known known{Labels(input.count(), kRejected), static_cast<int>(numbers.size())};
  for (std::size_t i = 0; i < places.size(); ++i) {
    const int point = input.of_point[i];
    if (point != kRejected) known.labels[point] = std::max(known.labels[point], places[i]);
  }
  return known;
}

std::vector<Evidence> replayed(Trial& trial, std::vector<Evidence> like, int k) {
  std::erase_if(like, [](const Evidence& one) { return one.weight == 0; });
  std::vector<Candidate> cuts;
  for (Evidence& one : like) {
    one.k = k;
    one.points = trial.points;
    if (!is_learner(one.candidate)) cuts.push_back(one.candidate);
  }
  trial.run(cuts, k);
  return like;
}

Candidate leader_of(const std::vector<Evidence>& evidence) {
  return std::ranges::max(
             evidence, {},
             [](const Evidence& one) { return is_learner(one.candidate) ? -1 : one.weight; })
      .candidate;
}

void finish(Finishing finishing, ClusterResult& result) {
  auto& [trial, input, evidence, counts, options, coding, own_representation] = finishing;
  Summary& summary = result.summary;
  std::optional<Stage> stage(std::in_place, "refine", summary);
  const int k = evidence[0].k;
  const Known known = known_on(input, options);
  if (known.count == 0 && std::ranges::any_of(evidence, is_learner, &Evidence::candidate)) {
    throw InputError("the run that like repeats had known labels, so give those too");
  }
  const Verdict verdict =
      known.count > 0 ? verdict_with_known(trial, known, evidence) : verdict_from(trial, evidence);

  Candidate leader = leader_of(evidence);
  const bool ready_made = leader.space.empty();
  if (leader.graph.empty() && !ready_made) leader.graph = "even";
  CutGraph& cut = trial.graph(leader, leader.graph, k);
  View& view = *trial.view(leader);
  const Neighbourhoods& near = view.near;
  std::erase_if(view.graphs, [&](const auto& entry) {
    return entry.first != leader.graph && entry.first != "even";
  });
  Labels labels = picked(verdict.labels, near.nodes.first);
  VectorF scores = VectorF::Zero(std::ssize(labels));
  if (near.size() > 0) {
    const Labels before = labels;
    scores = refine_and_score(view, leader, !ready_made && known.count == 0, k, trial.seed, labels);
    const auto moved = std::inner_product(labels.begin(), labels.end(), before.begin(), Index{0},
                                          std::plus(), std::not_equal_to());
    if (!ready_made) summary.set("refined_points", std::int64_t{moved});
  } else if (!coding) {
    scores = 1 - staying_shares(cut.graph.affinity, labels).array();
  }
  VectorF confidence;
  if (find_cut(leader.cut).by_counts) {
    confidence = own_probabilities(near.points, near.counts, labels);
    record_pile_doubts(confidence, k, view, summary);
  } else {
    confidence = confidence_in(labels, verdict.support(near.nodes.first), cut.graph.affinity);
    // Subspaces that meet look like one cloud to plain neighbours, and known labels need no gap.
    const bool may_be_plain = !finds_subspaces(leader) && known.count == 0 && counts.empty();
    record_doubts(labels, confidence, k, view, cut, may_be_plain, trial.seed, summary);
  }
  record_counts(counts, summary);

  const Nodes nodes = Nodes::from(input.spread(near.nodes.of_point), near.nodes.count());
  result.labels = nodes.spread(labels);
  result.outlier_scores = spread_rows(scores, nodes.of_point, 0);
  result.confidence = spread_rows(confidence, nodes.of_point, 0);
  const Labels numbers = numbers_for(options.known, k);
  const Labels known_places = places_among(options.known, numbers);
  for (Index i = 0; i < std::ssize(known_places); ++i) {
    if (known_places[i] == kRejected) continue;
    result.labels[i] = known_places[i];
    result.confidence[i] = 1;
    result.outlier_scores[i] = std::min(result.outlier_scores[i], kOutlierScore);
  }
  conclude(result, {k, options.outliers, kOutlierScore, numbers});

  if (coding) {
    result.model = pick_exemplars(near, picked(result.labels, nodes.first), confidence, options);
    result.centres = group_centres(result.model, near.metric);
    coding->map.space = view.space;
    coding->local = find_graph(near.metric == Metric::angular ? "tight" : "fitted")
                        .settings(near.metric, kSmallGroup);
    complete_model(result.model, std::move(*coding), near, picked(result.labels, nodes.first));
  }
  summary.set("cut", leader.cut);
  Graph representation;
  if (!ready_made) {
    // Every result has weights of the LNRSI model, also when a plainer graph led.
    const std::string modelled = find_graph(leader.graph).fit > 0 ? leader.graph : "even";
    const LocalWeights& local = trial.graph(leader, modelled, k).graph.local;
    record_leader(leader, view,
                  find_graph(modelled).settings(near.metric, near.size() / k, options.parameters),
                  summary);
    summary.record(local.convergence);
    if (options.keep_graphs) take_over(representation, graph_from_rows(near.near, local.weights));
  }
  stage.reset();
  if (!options.keep_graphs) return;
  stage.emplace("spectral", summary);
  add_graphs(cut, own_representation ? *own_representation : representation, nodes,
             std::max(1, result.k), trial.seed, result);
}

}  // namespace lnrsi

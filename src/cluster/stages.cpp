#include "lnrsi/stages.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "cluster/choose.hpp"
#include "cluster/exemplars.hpp"
#include "cluster/finish.hpp"
#include "cluster/gaps.hpp"
#include "cluster/grouping.hpp"
#include "cluster/local_graph.hpp"
#include "cluster/methods.hpp"
#include "cluster/stored.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/score.hpp"
#include "refine/outliers.hpp"
#include "refine/polish.hpp"

namespace lnrsi {
namespace {

constexpr Index kPlanningPoints = 2500;
constexpr Index kPlanningPointsPerGroup = 50;

/// The peak over the stages, in bytes: the coordinates and the index's copy of them, the rows and
/// graphs, and the eigen-solver's blocks.
double local_method_memory(Index n, Index dimension, int neighbours, int k) {
  const double per_point = 8.0 * dimension + 64.0 * neighbours + 20.0 * (k + 8);
  const double per_thread = 24.0 * neighbours * neighbours;
  return per_point * n + per_thread * thread_count();
}

/// Chooses the settings and, if the split is unclear and some points look damaged, adds their
/// repair to the map and chooses again.
Choice choose_with_repair(PointMap& map, const Points& sample, const ClusterOptions& options) {
  const bool has_missing = check_points(sample, Missing::allowed);
  const Featured featured(map, sample, has_missing);
  Choice choice = choose_settings(featured.points(), options);
  if (choice.clear || map.strokes || options.parameters.clean) return choice;
  map.repair = fit_repair(featured.points(), options.seed);
  if (!map.repair) return choice;
  return choose_settings(Featured(map, sample, has_missing).points(), options);
}

void record_settings(const Choice& choice, const Stored& stored, Summary& summary) {
  summary.set("low_rank", std::string(name(LowRank::frobenius)));
  summary.set("loss", std::string(name(Loss::squared)));
  summary.set("solver", "active-set");
  summary.set("clean", stored.map.cleaning ? stored.map.cleaning->gamma : 0.0);
  summary.set("repair", stored.map.repair.has_value());
  summary.set("space", choice.space.name);
  summary.set("whitening", std::int64_t{choice.space.whitening});
  summary.set("rank", std::int64_t{mapped_dimension(stored.map)});
  summary.set("graph", std::string(name(choice.style)));
  summary.set("neighbours", std::int64_t{stored.recipe.local.neighbours});
  summary.set("fit", stored.recipe.local.fit);
  summary.set("locality", stored.recipe.local.locality);
  summary.k_candidates = choice.k_candidates;
}

/// Gives the points that the cut set aside, other than zero rows, the labels of points near them.
void label_islands(Labels& labels, const ConstRef<float>& embedded, const GraphRows& rows,
                   const LocalOptions& options) {
  std::vector<Index> aside;
  for (Index i = 0; i < embedded.rows(); ++i) {
    if (labels[i] == kRejected && rows.original[i] != kRejected) aside.push_back(i);
  }
  if (aside.empty() || std::ranges::max(labels) == kRejected) return;
  const Labels found = label_by_exemplars(pick_exemplars(embedded, labels),
                                          Points(embedded).copy<float>(aside), options);
  for (std::size_t a = 0; a < aside.size(); ++a) labels[aside[a]] = found[a];
}

/// Each point's neighbours, which for a copy are those of its original.
RowMatrix<int> originals_neighbours(const GraphRows& rows) {
  auto neighbours = on_huge_pages<RowMatrix<int>>(rows.neighbours.rows(), rows.neighbours.cols());
  parallel_each(neighbours.rows(), kGraphBlock, [&](Index i) {
    neighbours.row(i) = rows.neighbours.row(rows.original[i] == kRejected ? i : rows.original[i]);
  });
  return neighbours;
}

void refine_groups(ClusterResult& result, const ConstRef<float>& embedded, const GraphRows& rows,
                   const Stored& stored, std::uint64_t seed) {
  const LocalOptions& local = stored.recipe.local;
  const Stage stage("refine", result.summary);
  label_islands(result.labels, embedded, rows, local);
  label_copies_alike(result.labels, rows.original, result.k);
  const RowMatrix<int> neighbours = originals_neighbours(rows);
  const Labels cut = result.labels;
  const Labels polished = polish_groups({embedded, local.metric, neighbours}, cut, result.k, seed);
  // Whitening draws every stray point towards the same weak directions, where they look alike.
  const std::optional<MatrixF> plain = unwhitened(stored.map.space, embedded);
  Outliers outliers = find_outliers(
      {plain ? ConstRef<float>(*plain) : embedded, local.metric, neighbours}, polished, result.k);
  result.outlier_scores = std::move(outliers.scores);
  result.labels = std::move(outliers.labels);
  label_copies_alike(result.labels, rows.original, result.k);
  const double moved = score(result.labels, cut).error * static_cast<double>(cut.size());
  result.summary.set("refined_points", std::int64_t{std::llround(moved)});
}

void check_order(const std::vector<int>& order, Index n) {
  std::vector<bool> listed(n);
  for (const int row : order) {
    if (row >= 0 && row < n) listed[row] = true;
  }
  if (std::ssize(order) == n && std::count(listed.begin(), listed.end(), true) == n) return;
  throw InputError(text("the order must list each of the blocks' ", n, " rows once"));
}

}  // namespace

std::vector<Index> planning_rows(Index n, const ClusterOptions& options) {
  const Index wanted = std::max({kPlanningPoints, kPlanningPointsPerGroup * options.k.value_or(1),
                                 2 * Index{options.parameters.neighbours.value_or(0)}});
  return Random(options.seed).sample(n, wanted);
}

Plan plan_clustering(const Points& sample, Index n, const ClusterOptions& options) {
  const Job job(options.execution);
  check_cluster_options(options, n, sample.cols());
  if (!uses_local_method(options)) {
    throw InputError("only the default method and solver can be run in stages");
  }
  const Parameters& given = options.parameters;
  check_usable(given,
               {"low-rank", "loss", "locality", "fit", "clean", "neighbours", "rank", "affine",
                "tolerance", "max-iterations"},
               "the method lnrsi");
  const auto require_room = [&](Index dimension, int neighbours, int k) {
    require_memory(local_method_memory(n, dimension, neighbours, k),
                   text("grouping ", n, " points"),
                   "group a sample with --save-model, and label the rest with predict");
  };
  require_room(1, given.neighbours.value_or(1), options.k.value_or(1));

  Plan plan;
  plan.summary.set("method", options.method);
  Stored stored;
  {
    const Stage stage("settings", plan.summary);
    stored.map = fit_features(sample, options, given.clean.value_or(0), plan.summary);
    const Choice choice = choose_with_repair(stored.map, sample, options);
    plan.k = choice.k;
    stored.map.space = choice.space;
    stored.recipe = make_recipe(choice.style, choice.space.metric, n / plan.k, given);
    record_settings(choice, stored, plan.summary);
  }
  require_room(mapped_dimension(stored.map), stored.recipe.local.neighbours, plan.k);
  plan.parameters = to_arrays(stored);
  return plan;
}

MatrixF embed_points(const NamedArrays& parameters, const Points& points,
                     const Execution& execution) {
  const Job job(execution);
  return map_points(from_arrays(parameters).map, points);
}

struct GraphBuilder::State {
  State(const LocalOptions& local, const ConstRef<float>& embedded, std::uint64_t seed,
        Indexing indexing)
      : options(local), graph(embedded, local.metric, seed, indexing) {}
  LocalOptions options;
  LocalGraph graph;
};

GraphBuilder::GraphBuilder(const NamedArrays& parameters, const Eigen::Ref<const MatrixF>& embedded,
                           std::uint64_t seed, const Execution& execution, Indexing indexing) {
  const Job job(execution);
  state_ = std::make_unique<State>(from_arrays(parameters).recipe.local, embedded, seed, indexing);
}

GraphBuilder::~GraphBuilder() = default;

IndexShare GraphBuilder::index_share(int step, int share, int shares,
                                     const Execution& execution) const {
  const Job job(execution);
  return state_->graph.index().share_of(step, share, shares);
}

void GraphBuilder::finish_index_step(int step, const std::vector<IndexShare>& shares,
                                     const Execution& execution) {
  const Job job(execution);
  state_->graph.index().finish_step(step, shares);
}

GraphRows GraphBuilder::rows(Index first, Index count, const Execution& execution) const {
  const Job job(execution);
  const auto& [options, graph] = *state_;
  if (first < 0 || count < 0 || count > graph.size() - first) {
    throw InputError(
        text(count, " rows from row ", first, " were asked for, but the graph has ", graph.size()));
  }
  return graph.rows(graph.search(first, count, options.neighbours), options);
}

GraphRows GraphBuilder::rows_of(std::vector<int> points, const Execution& execution) const {
  const Job job(execution);
  const auto& [options, graph] = *state_;
  for (const int point : points) {
    if (point >= 0 && point < graph.size()) continue;
    throw InputError(text("row ", point, " was asked for, but the graph has ", graph.size()));
  }
  return graph.rows(graph.search(std::move(points), options.neighbours), options);
}

std::vector<int> GraphBuilder::search_order() const { return state_->graph.search_order(); }

GraphRows join_graph_rows(const std::vector<GraphRows>& blocks, const std::vector<int>& order) {
  Index n = 0;
  for (const GraphRows& block : blocks) n += std::ssize(block.original);
  if (!order.empty()) check_order(order, n);
  const Index width = blocks.empty() ? 0 : blocks[0].weights.cols();
  GraphRows all{std::vector<int>(n), on_huge_pages<RowMatrix<int>>(n, width),
                on_huge_pages<MatrixF>(n, width)};
  Index next = 0;
  for (const GraphRows& block : blocks) {
    merge_convergence(all.convergence, block.convergence);
    for (Index i = 0; i < std::ssize(block.original); ++i, ++next) {
      const Index row = order.empty() ? next : order[next];
      all.original[row] = block.original[i];
      all.neighbours.row(row) = block.neighbours.row(i);
      all.weights.row(row) = block.weights.row(i);
    }
  }
  return all;
}

ClusterResult finish_clustering(const Plan& plan, const Eigen::Ref<const MatrixF>& embedded,
                                const GraphRows& rows, const ClusterOptions& options) {
  const Job job(options.execution);
  if (rows.weights.rows() != embedded.rows()) {
    throw InputError(
        text("the graph has ", rows.weights.rows(), " rows for ", embedded.rows(), " points"));
  }
  const Stored stored = from_arrays(plan.parameters);
  ClusterResult result;
  result.summary = plan.summary;
  result.summary.record(rows.convergence);
  {
    const Stage stage("affinity", result.summary);
    take_over(result.representation, graph_from_rows(rows.neighbours, rows.weights));
    take_over(result.affinity, recipe_affinity(stored.recipe.style, rows));
  }
  cut_affinity(result, plan.k, options.seed, true);
  refine_groups(result, embedded, rows, stored, options.seed);
  conclude_with_model(result, embedded, rows.original, plan.parameters, options.outliers);
  return result;
}

}  // namespace lnrsi

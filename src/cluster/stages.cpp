#include "lnrsi/stages.hpp"

#include <algorithm>
#include <numeric>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "cluster/plan.hpp"
#include "graphs/registry.hpp"

namespace lnrsi {
namespace {

constexpr Index kMostBlindRows = 100000;
constexpr Index kRowsPerListing = 4096;

void check_order(const std::vector<int>& order, Index n) {
  std::vector<bool> listed(n);
  for (const int row : order) {
    if (row >= 0 && row < n) listed[row] = true;
  }
  if (std::ssize(order) == n && std::count(listed.begin(), listed.end(), true) == n) return;
  throw InputError(text("the order must list each of the blocks' ", n, " rows once"));
}

}  // namespace

std::vector<std::uint64_t> point_keys(const Points& points, const ClusterOptions& options) {
  const Job job(options.execution);
  check_points(points, Missing::allowed);
  return row_keys(points, options.seed);
}

std::vector<Index> planning_rows(const std::vector<std::uint64_t>& keys, Index entries,
                                 const ClusterOptions& options) {
  const Job job(options.execution);
  const Index wanted = rows_for_plan(std::ssize(keys), std::max<Index>(1, entries), options);
  if (std::ssize(keys) <= wanted) return Random(0).sample(std::ssize(keys), wanted);
  std::vector<Index> rows = known_rows_for_plan(keys, options.known);
  const std::vector<Index> lowest = lowest_keys(keys, wanted);
  std::ranges::copy(lowest, std::back_inserter(rows));
  if (std::ssize(lowest) < wanted)
    std::ranges::copy(commonest_rows(keys, std::ssize(lowest), std::ssize(keys)),
                      std::back_inserter(rows));
  // A copy of one of them may be the row that has the known label.
  const Keys taken = [&] {
    Keys some = picked(keys, rows);
    std::ranges::sort(some);
    return some;
  }();
  for (Index i = 0; i < std::min(std::ssize(keys), std::ssize(options.known)); ++i) {
    if (options.known[i] != kRejected && std::ranges::binary_search(taken, keys[i]))
      rows.push_back(i);
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

std::vector<Index> planning_rows(Index n, const ClusterOptions& options) {
  return Random(options.seed).sample(n, std::max(kMostBlindRows, rows_for_plan(n, 1, options)));
}

Plan plan_clustering(const Points& sample, Index n, const ClusterOptions& options) {
  const Job job(options.execution);
  if (!is_local_lnrsi(options.method, options.parameters) || options.pixels) {
    throw InputError("only the default method and solver can be run in stages, and not on pixels");
  }
  const std::shared_ptr<const FittedPlan> plan =
      fit_plan(sample, check_points(sample, Missing::allowed), n, options);
  PointCoding sent = plan->coding;
  sent.novelty.reset();
  return {to_arrays(sent), plan->k, plan->summary, plan, plan->result.has_value()};
}

MatrixF embed_points(const NamedArrays& parameters, const Points& points,
                     const Execution& execution) {
  const Job job(execution);
  const PointMap map = from_arrays(parameters).map;
  if (points.cols() != map.columns) {
    throw InputError(
        text("the points have ", points.cols(), " features, but the plan is for ", map.columns));
  }
  return map_points(map, points, check_points(points, Missing::allowed));
}

struct GraphBuilder::State {
  State(const PointCoding& coding, const ConstRef<float>& embedded, std::uint64_t seed,
        Indexing indexing)
      : local(coding.local),
        near(embedded, coding.map.space, seed),
        neighbours(near.possible(coding.searched > 0 ? coding.searched : local.neighbours)),
        index(near.points, near.metric, seed, indexing) {}

  [[nodiscard]] Index size() const { return std::ssize(near.nodes.of_point); }

  LocalOptions local;
  Neighbourhoods near;
  int neighbours;
  NeighbourIndex index;
};

GraphBuilder::GraphBuilder(const NamedArrays& parameters, const Eigen::Ref<const MatrixF>& embedded,
                           std::uint64_t seed, const Execution& execution, Indexing indexing) {
  const Job job(execution);
  state_ = std::make_unique<State>(from_arrays(parameters), embedded, seed, indexing);
}

GraphBuilder::~GraphBuilder() = default;

IndexShare GraphBuilder::index_share(int step, int share, int shares,
                                     const Execution& execution) const {
  const Job job(execution);
  return state_->index.share_of(step, share, shares);
}

void GraphBuilder::finish_index_step(int step, const std::vector<IndexShare>& shares,
                                     const Execution& execution) {
  const Job job(execution);
  state_->index.finish_step(step, shares);
}

GraphRows GraphBuilder::rows(Index first, Index count, const Execution& execution) const {
  if (first < 0 || count < 0 || count > state_->size() - first) {
    throw InputError(text(count, " rows from row ", first, " were asked for, but the graph has ",
                          state_->size()));
  }
  std::vector<int> points(count);
  std::iota(points.begin(), points.end(), first);
  return rows_of(std::move(points), execution);
}

GraphRows GraphBuilder::rows_of(std::vector<int> points, const Execution& execution) const {
  const Job job(execution);
  const auto& [local, near, neighbours, index] = *state_;
  const Index count = std::ssize(points);
  std::vector<int> nodes;
  std::vector<Index> answered;
  GraphRows rows{std::vector<int>(count), on_huge_pages<RowMatrix<int>>(count, neighbours),
                 MatrixF::Zero(count, std::min(local.neighbours, neighbours))};
  for (Index i = 0; i < count; ++i) {
    const int point = points[i];
    if (point < 0 || point >= state_->size()) {
      throw InputError(text("row ", point, " was asked for, but the graph has ", state_->size()));
    }
    const int node = near.nodes.of_point[point];
    rows.original[i] = node == kRejected ? kRejected : static_cast<int>(near.nodes.first[node]);
    if (rows.original[i] != point) {
      rows.neighbours.row(i).setConstant(node == kRejected ? point : rows.original[i]);
      continue;
    }
    nodes.push_back(node);
    answered.push_back(i);
  }
  if (nodes.empty() || neighbours == 0) return rows;
  const RowMatrix<int> found = index.of_rows(nodes, neighbours).indices;
  const LocalWeights weights = represent_locally(
      Points(near.points).copy<float>({nodes.begin(), nodes.end()}), near.points, found, local);
  parallel_each(found.rows(), kRowsPerListing, [&](Index a) {
    for (Index j = 0; j < found.cols(); ++j)
      rows.neighbours(answered[a], j) = static_cast<int>(near.nodes.first[found(a, j)]);
    rows.weights.row(answered[a]) = weights.weights.row(a);
  });
  rows.convergence = weights.convergence;
  return rows;
}

std::vector<int> GraphBuilder::search_order() const {
  const Nodes& nodes = state_->near.nodes;
  std::vector<int> order = state_->index.search_order();
  for (int& node : order) node = static_cast<int>(nodes.first[node]);
  for (int row = 0; row < state_->size(); ++row) {
    if (nodes.of_point[row] == kRejected || nodes.first[nodes.of_point[row]] != row)
      order.push_back(row);
  }
  return order;
}

GraphRows join_graph_rows(const std::vector<GraphRows>& blocks, const std::vector<int>& order) {
  Index n = 0;
  for (const GraphRows& block : blocks) n += std::ssize(block.original);
  if (!order.empty()) check_order(order, n);
  if (blocks.empty()) return {};
  GraphRows all{std::vector<int>(n), on_huge_pages<RowMatrix<int>>(n, blocks[0].neighbours.cols()),
                on_huge_pages<MatrixF>(n, blocks[0].weights.cols())};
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
  if (!plan.fitted) throw InputError("the plan must be one that plan_clustering returned");
  if (plan.fitted->result) return *plan.fitted->result;
  const PointCoding& coding = plan.fitted->coding;
  Neighbourhoods near(embedded, coding.map.space, options.seed);
  near.near.resize(near.size(), rows.neighbours.cols());
  LocalWeights local{MatrixF(near.size(), rows.weights.cols()), rows.convergence};
  parallel_each(near.size(), kRowsPerListing, [&](Index node) {
    const Index row = near.nodes.first[node];
    for (Index j = 0; j < near.near.cols(); ++j) {
      const int other = rows.neighbours(row, j);
      if (other < 0 || other >= embedded.rows() || near.nodes.of_point[other] == kRejected) {
        throw InputError(text("row ", row, " of the graph is not one of these points'"));
      }
      near.near(node, j) = near.nodes.of_point[other];
    }
    local.weights.row(node) = rows.weights.row(row);
  });
  near.solved.emplace(coding.local, std::move(local));
  ClusterResult result;
  result.summary = plan.summary;
  finish_plan(*plan.fitted, std::move(near), options, result);
  return result;
}

}  // namespace lnrsi

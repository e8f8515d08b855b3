#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "lnrsi/cluster.hpp"
#include "lnrsi/index_share.hpp"

// The steps of cluster()'s default method, for callers that spread them over machines. In order:
//
//   keys  = point_keys(any block of points)                         anywhere
//   plan  = plan_clustering(the rows that planning_rows() lists)     on one machine
//   y     = embed_points(plan.parameters, any block of points)       anywhere
//   rows  = GraphBuilder(plan.parameters, all of y).rows(any block)  anywhere
//   result = finish_clustering(plan, all of y, all rows)             on one machine
//
// The labels equal cluster()'s, however the blocks are cut.
namespace lnrsi {

/// A hash of each row's values. Each depends on its own point alone.
[[nodiscard]] std::vector<std::uint64_t> point_keys(const Points& points,
                                                    const ClusterOptions& options);

/// The rows that the settings are chosen on, ascending. They are picked by their keys, so that the
/// order of the points changes nothing. `entries` is the points' Points::entries_per_row().
[[nodiscard]] std::vector<Index> planning_rows(const std::vector<std::uint64_t>& keys,
                                               Index entries, const ClusterOptions& options);

/// Without a pass over the points: all of them, or 100,000 at random. Past that many, the labels
/// are as good as cluster()'s, but not the same.
[[nodiscard]] std::vector<Index> planning_rows(Index n, const ClusterOptions& options);

struct FittedPlan;

struct Plan {
  NamedArrays parameters;  ///< All that the other machines need.
  int k = 0;
  Summary summary;
  std::shared_ptr<const FittedPlan> fitted;  ///< What this machine keeps for finish_clustering().
  /// The sample was all of the points, so finish_clustering() may be given no coordinates or rows.
  bool is_complete = false;
};

/// Chooses the settings for n points from some of them. ClusterOptions::known is for those alone.
[[nodiscard]] Plan plan_clustering(const Points& sample, Index n, const ClusterOptions& options);

/// The points' coordinates in the planned space. Each row depends on its own point alone.
[[nodiscard]] MatrixF embed_points(const NamedArrays& parameters, const Points& points,
                                   const Execution& execution = {});

/// Some rows of the learned graph.
struct GraphRows {
  /// The first point equal to this one, which is usually itself; kRejected for a zero row.
  std::vector<int> original;
  RowMatrix<int> neighbours;
  /// For the nearest of the neighbours.
  MatrixF weights;  ///< All zero, unless the point is its own original.
  Convergence convergence{.status = Status::converged};
};

/// The whole graph, in input order. `order` lists each point once, as the blocks hold them; it may
/// be left empty if they are consecutive.
[[nodiscard]] GraphRows join_graph_rows(const std::vector<GraphRows>& blocks,
                                        const std::vector<int>& order = {});

/// Holds the neighbour index, which is built once for any number of blocks.
class GraphBuilder {
 public:
  /// `embedded` must outlive the builder.
  GraphBuilder(const NamedArrays& parameters, const Eigen::Ref<const MatrixF>& embedded,
               std::uint64_t seed, const Execution& execution = {},
               Indexing indexing = Indexing::at_once);
  ~GraphBuilder();

  /// With Indexing::in_shares, the machines share the building of the index too. For each step
  /// below kIndexSteps in turn, every share is worked out on some machine, and every machine is
  /// then given them all. The index is the same for any number of shares.
  [[nodiscard]] IndexShare index_share(int step, int share, int shares,
                                       const Execution& execution = {}) const;
  /// Does nothing for a step that is finished already.
  void finish_index_step(int step, const std::vector<IndexShare>& shares,
                         const Execution& execution = {});

  /// Rows first to first + count - 1: a pure function, safe to call from several threads.
  [[nodiscard]] GraphRows rows(Index first, Index count, const Execution& execution = {}) const;
  /// The same for any points.
  [[nodiscard]] GraphRows rows_of(std::vector<int> points, const Execution& execution = {}) const;

  /// Every point, with near ones together. Blocks of this order cost no more per row than the whole
  /// graph; small blocks of the input's order cost more.
  [[nodiscard]] std::vector<int> search_order() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Cuts the graph, refines the groups and scores the outliers.
[[nodiscard]] ClusterResult finish_clustering(const Plan& plan,
                                              const Eigen::Ref<const MatrixF>& embedded,
                                              const GraphRows& rows, const ClusterOptions& options);

}  // namespace lnrsi

#include "graphs/neighbour_graphs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/choices.hpp"
#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/random.hpp"
#include "graphs/affinity.hpp"
#include "linalg/listed_products.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/candidates.hpp"

namespace lnrsi {
namespace {

/// What a curve's other neighbours weigh: enough to join its broken pieces, too little to matter.
constexpr float kCurveBackground = 3e-4F;
/// The broad graph reaches over half a group, through this many of the points there. Many points
/// need fewer to show the same shape.
constexpr Index kFarNeighbours = 24;
constexpr Index kFarNeighboursOfMany = 8;
constexpr Index kManyNodes = 16384;
constexpr Index kWeightBlock = 1024;

/// A matrix shaped like `weights`, whose rows change(i, row) works out from theirs.
template <typename Change>
MatrixF with_rows_changed(const MatrixF& weights, const Change& change) {
  auto changed = on_huge_pages<MatrixF>(weights.rows(), weights.cols());
  parallel_blocks(weights.rows(), kWeightBlock, [&](Index first, Index count) {
    changed.middleRows(first, count) = weights.middleRows(first, count);
    for (Index i = first; i < first + count; ++i) change(i, changed.row(i));
  });
  return changed;
}

/// Each point's weights as shares of their sum.
MatrixF weight_shares(const MatrixF& weights) {
  return with_rows_changed(weights, [](Index, auto row) {
    const float sum = row.sum();
    row *= sum > 0 ? 1 / sum : 0;
  });
}

/// `strong` on each point's two strongest edges, and `background` on all edges of a linked point.
MatrixF strongest_pairs(const MatrixF& weights, float strong, float background) {
  return with_rows_changed(weights, [&](Index, auto row) {
    const float linked = row.sum() > 0 ? background : 0;
    for (int pick = 0; pick < 2 && row.size() > 0; ++pick) {
      Index best = 0;
      if (row.maxCoeff(&best) > 0) row[best] = -strong;
    }
    row = (-row.array()).max(0) + linked;
  });
}

/// For each edge, `own` times its weight, plus `mutual` times the lesser of that weight and the one
/// that its other end returns.
MatrixF with_returns(const RowMatrix<int>& neighbours, const MatrixF& weights, float own,
                     float mutual) {
  return with_rows_changed(weights, [&](Index i, auto row) {
    const Index ahead = std::min(i + 2, weights.rows() - 1);
    for (Index j = 0; j < row.size(); ++j) {
      prefetch_row(neighbours, neighbours(ahead, j));
      prefetch_row(weights, neighbours(ahead, j));
      if (row[j] == 0) continue;
      const int* const theirs = &neighbours.coeffRef(neighbours(i, j), 0);
      const float* const their_weights = &weights.coeffRef(neighbours(i, j), 0);
      float returned = 0;
      for (Index back = 0; back < row.size(); ++back) {
        returned += static_cast<float>(theirs[back] == i) * their_weights[back];
      }
      row[j] = own * row[j] + mutual * std::min(row[j], returned);
    }
  });
}

/// Edges that only one end chose mostly lead to hubs and outliers, so they weigh less.
Graph mutual_affinity(const GraphKind& kind, const RowMatrix<int>& near, const MatrixF& weights) {
  const float total = 1 + kind.one_sided;
  return symmetrised(
      graph_from_rows(near, with_returns(near, weights, kind.one_sided / total, 1 / total)));
}

LocalOptions settings_for(const GraphKind& kind, const GraphRequest& request) {
  return kind.settings(request.near.metric, request.group_size, request.given);
}

Index neighbours_for(const GraphKind& kind, const GraphRequest& request) {
  return std::min<Index>(settings_for(kind, request).neighbours, request.near.near.cols());
}

NeighbourGraph build_lnrsi(const GraphKind& kind, const GraphRequest& request) {
  NeighbourGraph graph{.local = local_weights(request.near, settings_for(kind, request))};
  take_over(graph.affinity,
            mutual_affinity(kind, request.near.near, weight_shares(graph.local.weights)));
  return graph;
}

/// Only the two points that a close fit leans on.
NeighbourGraph build_curve(const GraphKind& kind, const GraphRequest& request) {
  NeighbourGraph graph{.local = local_weights(request.near, settings_for(kind, request))};
  const MatrixF pairs = strongest_pairs(graph.local.weights, 0.5F, kCurveBackground);
  take_over(graph.affinity, mutual_affinity(kind, request.near.near, pairs));
  return graph;
}

/// Weights that sum to 1 and fall as weight(rank).
template <typename Weight>
Graph by_rank(const RowMatrix<int>& near, Index count, const Weight& weight) {
  Eigen::RowVectorXf row(count);
  for (Index rank = 0; rank < count; ++rank) row[rank] = weight(static_cast<float>(rank));
  return symmetrised(graph_from_rows(near, (row / row.sum()).replicate(near.rows(), 1)));
}

NeighbourGraph build_ranked(const GraphKind& kind, const GraphRequest& request) {
  NeighbourGraph graph;
  take_over(graph.affinity, by_rank(request.near.near, neighbours_for(kind, request),
                                    [](float rank) { return 1 / (2 + rank); }));
  return graph;
}

/// Each node's nearest among one of `parts` random parts of the nodes, which reach `parts` times
/// as far as its nearest among all, for a search that many times shorter.
RowMatrix<int> thinned_neighbours(const Neighbourhoods& near, Index parts, Index count,
                                  std::uint64_t seed) {
  const Index n = near.size();
  std::vector<std::vector<Index>> queries(parts);
  for (Index i = 0; i < n; ++i) queries[scrambled(seed + i) % parts].push_back(i);
  RowMatrix<int> found(n, count);
  parallel_for(parts, [&](Index part) {
    if (queries[part].empty()) return;
    const Index first = part * n / parts;  // The nodes are in no order already.
    const NeighbourIndex index(near.points.middleRows(first, (part + 1) * n / parts - first),
                               near.metric, seed);
    found(queries[part], Eigen::all) =
        index.of_queries(Points(near.points).copy<float>(queries[part]), static_cast<int>(count))
            .indices.array() +
        static_cast<int>(first);
  });
  return found;
}

/// Near neighbours follow a group's parts, such as the stories within a topic. Far ones tell which
/// parts belong together.
NeighbourGraph build_broad(const GraphKind& kind, const GraphRequest& request) {
  NeighbourGraph graph = build_ranked(kind, request);
  const Neighbourhoods& near = request.near;
  const Index reach =
      std::max<Index>(request.group_size / 2, std::min<Index>(6, request.group_size));
  const Index most = near.size() > kManyNodes ? kFarNeighboursOfMany : kFarNeighbours;
  const Index count = std::min({reach, most, near.size() - 1});
  if (count < 1) return graph;
  const auto falling = [&](float rank) { return static_cast<float>(count) - rank; };
  graph.affinity +=
      reach <= near.near.cols() && count == reach
          ? by_rank(near.near, count, falling)
          : by_rank(thinned_neighbours(near, (reach + count / 2) / count, count, request.seed),
                    count, falling);
  return graph;
}

/// The shape interaction matrix's cosines, sharpened. They are left unscaled, so that a point
/// which is like no other has little say.
NeighbourGraph build_interaction(const GraphKind& kind, const GraphRequest& request) {
  const Neighbourhoods& near = request.near;
  const VectorF squares = near.points.rowwise().squaredNorm().cwiseMax(1e-30F);
  MatrixF weights(near.size(), neighbours_for(kind, request));
  parallel_each(near.size(), kWeightBlock, [&](Index i) {
    const std::span listed(near.near.row(i).data(), weights.cols());
    listed_products(near.points.row(i).data(), near.points, listed, weights.row(i).data());
    for (Index j = 0; j < weights.cols(); ++j) {
      const float square = weights(i, j) * weights(i, j) / squares[i] / squares[listed[j]];
      weights(i, j) = square * square;
    }
  });
  NeighbourGraph graph;
  take_over(graph.affinity, symmetrised(graph_from_rows(near.near, weights)));
  return graph;
}

using enum GraphKind::Refinement;

constexpr std::array kGraphs{
    GraphKind{"even", build_lnrsi, 10, 0.5, 0.05, 0, 0.15F},
    GraphKind{"fitted", build_lnrsi, 15, 1, 1, 0.1, 0.5F},
    GraphKind{"tight", build_lnrsi, 30, 2, 20, 0.01, 2, subspaces},
    GraphKind{"curve", build_curve, 10, 1, 50, 0.004, 0.15F},
    GraphKind{"ranked", build_ranked, 20},
    GraphKind{
        .name = "broad", .build = build_broad, .neighbours = 20, .refinement = shared_gaussian},
    GraphKind{"interaction", build_interaction, 50},
};

}  // namespace

LocalOptions GraphKind::settings(Metric metric, Index group_size, const Parameters& given) const {
  const Index least = std::clamp<Index>(group_size - 1, 2, 4);
  const Index count = std::clamp<Index>(static_cast<Index>(reach * group_size), least, neighbours);
  LocalOptions local{.metric = metric,
                     .neighbours = given.neighbours.value_or(static_cast<int>(count)),
                     .fit = given.fit.value_or(fit),
                     .locality = given.locality.value_or(locality)};
  local.tolerance = given.tolerance.value_or(local.tolerance);
  local.max_iterations = given.max_iterations.value_or(local.max_iterations);
  return local;
}

const GraphKind& find_graph(std::string_view name) { return named_row(kGraphs, "graph", name); }

std::vector<std::string> graph_names() { return names_of(kGraphs); }

LocalWeights local_weights(const Neighbourhoods& near, const LocalOptions& options) {
  if (near.solved && near.solved->first == options) return near.solved->second;
  return represent_locally(near.points, near.points, near.near, options);
}

}  // namespace lnrsi

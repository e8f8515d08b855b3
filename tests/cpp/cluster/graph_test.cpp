#include <utility>

#include <gtest/gtest.h>

#include "hard_inputs.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {
namespace {

/// `count` complete graphs of `size` nodes, then `lone` nodes without edges.
MatrixF cliques(Index count, Index size, Index lone = 0) {
  MatrixF graph = MatrixF::Zero(count * size + lone, count * size + lone);
  for (Index c = 0; c < count; ++c) graph.block(c * size, c * size, size, size).setOnes();
  graph.diagonal().setZero();
  return graph;
}

TEST(ClusterGraph, ComponentsAreTheGroups) {
  const Graph graph = graph_from_dense(cliques(3, 4));
  const Grouping estimated = cluster_graph(graph);
  EXPECT_EQ(estimated.labels, testing::block_labels(3, 4));
  EXPECT_TRUE(estimated.summary.warnings.empty());
  const Grouping merged = cluster_graph(graph, {.k = 2});
  EXPECT_EQ(merged.k, 2);
  EXPECT_EQ(merged.summary.warnings.at(0),
            "the graph falls into 3 components, of 4, 4, 4 distinct points, which were merged into "
            "2 groups by size; try -k 3, or link each point to more neighbours");
}

TEST(ClusterGraph, AMovedGraphIsNotCopied) {
  Graph graph = graph_from_dense(cliques(3, 4));
  const float* const weights = graph.valuePtr();
  EXPECT_NE(cluster_graph(graph).representation.valuePtr(), weights);
  const Grouping result = cluster_graph(std::move(graph));
  EXPECT_EQ(result.representation.valuePtr(), weights);
  EXPECT_EQ(result.labels, testing::block_labels(3, 4));
}

TEST(ClusterGraph, ALoneNodeIsSetAside) {
  MatrixF bridge = cliques(2, 3, 1);
  bridge(2, 3) = bridge(3, 2) = 0.1F;
  const Graph graph = graph_from_dense(bridge);
  EXPECT_EQ(cluster_graph(graph, {.k = 2}).labels, (Labels{0, 0, 0, 1, 1, 1, 0}));
  EXPECT_EQ(cluster_graph(graph, {.k = 2, .outliers = true}).labels,
            (Labels{0, 0, 0, 1, 1, 1, -1}));
}

TEST(ClusterGraph, KRunsUpToN) {
  EXPECT_EQ(cluster_graph(graph_from_dense(cliques(1, 2, 2)), {.k = 4}).labels,
            (Labels{0, 1, 2, 3}));
  const Graph path =
      graph_from_dense(MatrixF{{0, 1, 0, 0}, {1, 0, 1, 0}, {0, 1, 0, 1}, {0, 0, 1, 0}});
  EXPECT_EQ(cluster_graph(path, {.k = 3}).k, 3);
  EXPECT_EQ(cluster_graph(path, {.k = 4}).labels, (Labels{0, 1, 2, 3}));
  EXPECT_THROW((void)cluster_graph(path, {.k = 5}), InputError);
}

TEST(ClusterGraph, ANegativeEntryIsNamed) {
  try {
    (void)cluster_graph(graph_from_dense(MatrixF{{0, 1}, {-2, 0}}));
    FAIL();
  } catch (const InputError& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("the affinity at row 2, column 1"));
  }
}

}  // namespace
}  // namespace lnrsi

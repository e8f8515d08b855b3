#include "report/graph_map.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi::report {
namespace {

/// Unit Gaussians of these sizes, one after another, each moved by `shift` along its own axis.
ClusterResult clouds(const std::vector<Index>& sizes, Index dimension, double shift, int k) {
  Matrix points = Random(1).normal_matrix(std::reduce(sizes.begin(), sizes.end()), dimension);
  for (Index first = 0, axis = 0; const Index size : sizes) {
    for (const Index end = first + size; first < end; ++first) points(first, axis) += shift;
    ++axis;
  }
  return cluster(points, {.k = k, .space = "euclidean", .graph = "ranked"});
}

/// How far each point is from the nearest of its own kind and of any other, on the map.
struct Gaps {
  double widest_within = 0;
  double narrowest_between = HUGE_VAL;

  Gaps(const GraphMap& map, const auto& kind_of) {
    const double* const at = map.positions.data();
    for (std::size_t i = 0; i < map.rows.size(); ++i) {
      double nearest = HUGE_VAL;
      for (std::size_t j = 0; j < map.rows.size(); ++j) {
        const double gap = std::hypot(at[2 * i] - at[2 * j], at[2 * i + 1] - at[2 * j + 1]);
        double& least = kind_of(map.rows[i]) == kind_of(map.rows[j]) ? nearest : narrowest_between;
        if (i != j) least = std::min(least, gap);
      }
      widest_within = std::max(widest_within, nearest);
    }
  }
};

TEST(GraphMap, SeparateGroupsLieApartAlsoInASample) {
  const Graph graph = clouds({300, 300, 300}, 5, 8, 3).affinity;
  for (const Index most : {900, 200}) {
    const GraphMap map = map_graph(graph, most);
    EXPECT_EQ(std::ssize(map.rows), most);
    const Gaps gaps(map, [](Index row) { return row / 300; });
    EXPECT_GT(gaps.narrowest_between, 3 * gaps.widest_within);
  }
}

TEST(GraphMap, OneCloudHasNoGapWhereItWasCut) {
  for (const Index dimension : {2, 10}) {
    const ClusterResult cut = clouds({600}, dimension, 0, 3);
    const GraphMap map = map_graph(cut.affinity);
    for (int group = 0; group < 3; ++group) {
      const Gaps gaps(map, [&](Index row) { return cut.labels[row] == group; });
      EXPECT_LT(gaps.narrowest_between, gaps.widest_within / 2);
    }
  }
}

TEST(GraphMap, NeitherRowOrderNorThreadsMoveAPoint) {
  const Graph graph = clouds({700, 700}, 3, 3, 2).affinity;
  std::vector<Index> places(1400);
  for (Index i = 0; i < 1400; ++i) places[i] = i * 577 % 1400;
  const auto run = [](const Graph& affinity, int threads) {
    const Job job({.threads = threads});
    return map_graph(affinity, 1200);
  };
  GraphMap map = run(graph, 1);
  const GraphMap shuffled = run(renumbered(graph, places, 1400), 3);
  for (Index& row : map.rows) row = places[row];
  EXPECT_EQ(map.rows, shuffled.rows);
  EXPECT_TRUE(map.positions == shuffled.positions);
}

TEST(GraphMap, CopiesLieSideBySideAndLonePointsAreLeftOut) {
  // Two stars of 50, as the copies of two points are linked, a pair, and a point with no edge.
  MatrixF dense = MatrixF::Zero(103, 103);
  for (int i = 0; i < 102; ++i) dense(i, i / 50 * 50) = dense(i / 50 * 50, i) = i % 50 > 0 ? 1 : 0;
  const Graph graph = graph_from_dense(dense);
  const GraphMap map = map_graph(graph);
  EXPECT_EQ(map.rows.size(), 102);
  const Gaps stars(map, [](Index row) { return row / 50; });
  EXPECT_GT(stars.narrowest_between, 3 * stars.widest_within);
  EXPECT_GT(Gaps(map, [](Index row) { return row; }).narrowest_between, stars.widest_within / 4);
  // A sample that would miss the pair makes room for it.
  EXPECT_GE(std::ranges::max(map_graph(graph, 10).rows), 100);
  EXPECT_TRUE(map_graph(Graph(3, 3)).rows.empty());
}

}  // namespace
}  // namespace lnrsi::report

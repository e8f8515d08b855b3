#include "search/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "base/random.hpp"

namespace lnrsi {
namespace {

/// One query's neighbours by sorting every distance.
std::vector<int> sorted_neighbours(const MatrixF& points, const Eigen::RowVectorXf& query,
                                   Metric metric, Index self, int count) {
  std::vector<std::pair<float, int>> all;
  const Index dims = points.cols();
  const float* const x = query.data();
  const float* y = points.data();
  for (int i = 0; i < points.rows(); ++i, y += dims) {
    double minus = 0;
    double plus = 0;
    for (Index j = 0; j < dims; ++j) {
      minus += 1.0 * (x[j] - y[j]) * (x[j] - y[j]);
      plus += 1.0 * (x[j] + y[j]) * (x[j] + y[j]);
    }
    const double square = metric == Metric::angular ? std::min(minus, plus) : minus;
    if (i != self) all.emplace_back(std::sqrt(square), i);
  }
  std::partial_sort(all.begin(), all.begin() + count, all.end());
  std::vector<int> nearest(count);
  for (int j = 0; j < count; ++j) nearest[j] = all[j].second;
  return nearest;
}

std::vector<int> row_of(const Neighbours& found, Index row) {
  return {found.indices.row(row).begin(), found.indices.row(row).end()};
}

void expect_exact(const MatrixF& points, Metric metric, int count) {
  const NeighbourIndex index(points, metric, 0);
  ASSERT_TRUE(index.is_exact());
  const Neighbours found = index.of_rows(0, points.rows(), count);
  for (Index i = 0; i < points.rows(); i += 1 + points.rows() / 40) {
    ASSERT_EQ(row_of(found, i), sorted_neighbours(points, points.row(i), metric, i, count)) << i;
  }
}

/// Unit rows near four random subspaces of dimension 4 in R^12.
MatrixF near_subspaces(Index n) {
  Random random(1);
  Matrix points = 0.05 * random.normal_matrix(n, 12);
  for (Index first = 0; first < n; first += n / 4) {
    points.middleRows(first, n / 4) +=
        times(random.normal_matrix(n / 4, 4), random.normal_matrix(4, 12));
  }
  return points.rowwise().normalized().cast<float>();
}

TEST(Neighbours, ExactSearchMatchesSortingAllDistances) {
  Random random(1);
  for (const auto& [n, d] : {std::pair{2, 3}, {17, 2}, {601, 7}, {150, 300}}) {
    const MatrixF points = random.normal_matrix(n, d).cast<float>();
    for (const int count : {1, std::min(n - 1, 30), n - 1}) {
      expect_exact(points, Metric::euclidean, count);
      expect_exact(points.rowwise().normalized(), Metric::angular, count);
    }
  }
}

TEST(Neighbours, ManyQueriesAtOnceGetTheAnswersOfFew) {
  MatrixF points = near_subspaces(3000);
  points.middleRows(100, 400).rowwise() = points.row(0);  // Too crowded for the screen in bytes.
  expect_exact(points, Metric::angular, 10);
  MatrixF queries = Random(3).normal_matrix(600, 12).rowwise().normalized().cast<float>();
  queries.row(70).setZero();
  for (const bool with_zero : {false, true}) {
    if (with_zero) points.row(2000).setZero();
    const NeighbourIndex index(points, Metric::angular, 0);
    const Neighbours many = index.of_queries(queries, 10);
    const Neighbours few = index.of_queries(queries.topRows(200), 10);
    EXPECT_TRUE(many.indices.topRows(200) == few.indices);
    EXPECT_TRUE(many.distances.topRows(200) == few.distances);
  }
}

TEST(Neighbours, NothingCancelsFarFromTheOrigin) {
  const MatrixF column{{10000}, {10000.125F}, {10000.375F}, {10000.875F}};
  const Neighbours found = NeighbourIndex(column, Metric::euclidean, 0).of_rows(0, 4, 1);
  EXPECT_EQ(found.indices, (RowMatrix<int>{{1}, {0}, {1}, {2}}));
  EXPECT_EQ(found.distances, (MatrixF{{0.125F}, {0.125F}, {0.25F}, {0.5F}}));

  MatrixF groups = Random(2).normal_matrix(600, 3).cast<float>();
  groups.topRows(300).array() += 1e5F;
  for (const float unit : {1e-30F, 1.0F, 1e30F}) expect_exact(unit * groups, Metric::euclidean, 5);
}

TEST(Neighbours, TiesGoToTheLowerIndex) {
  MatrixF lattice(900, 2);
  for (int i = 0; i < 900; ++i) lattice.row(i) << i % 2, i % 3;
  for (const int count : {3, 200}) expect_exact(lattice, Metric::euclidean, count);
  expect_exact(MatrixF::Zero(700, 2), Metric::angular, 4);
}

TEST(Neighbours, OppositePointsAreAtNoAngle) {
  const MatrixF points{{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  const Neighbours found = NeighbourIndex(points, Metric::angular, 0).of_rows(0, 4, 1);
  EXPECT_EQ(found.indices, (RowMatrix<int>{{2}, {3}, {0}, {1}}));
  EXPECT_TRUE(found.distances.isZero(0));
}

TEST(Neighbours, RefusesImpossibleRequests) {
  const MatrixF points = MatrixF::Identity(3, 3);
  const NeighbourIndex index(points, Metric::euclidean, 0);
  EXPECT_THROW((void)index.of_rows(0, 3, 3), InputError);
  EXPECT_THROW((void)index.of_rows(2, 2, 1), InputError);
  EXPECT_THROW((void)index.of_queries(MatrixF::Zero(1, 2), 1), InputError);
  EXPECT_EQ(row_of(index.of_queries(points, 3), 1), (std::vector{1, 0, 2}));
}

TEST(ApproximateNeighbours, FindNearlyAllTrueOnes) {
  const MatrixF points = near_subspaces(20000);
  for (const Metric metric : {Metric::euclidean, Metric::angular}) {
    const NeighbourIndex index(points, metric, 0);
    ASSERT_FALSE(index.is_exact());
    for (const int count : {5, 100}) {
      const Neighbours own = index.of_rows(0, 30, count);
      const Neighbours opposite = index.of_queries(-points.topRows(30), count);
      double hits = 0;
      for (Index i = 0; i < 30; ++i) {
        for (const int j : sorted_neighbours(points, points.row(i), metric, i, count)) {
          hits += std::ranges::count(row_of(own, i), j);
        }
        if (metric == Metric::angular) {
          EXPECT_EQ(opposite.indices(i, 0), i);
        }
      }
      EXPECT_GT(hits / own.indices.size(), 0.97);
    }
  }
}

TEST(ApproximateNeighbours, DoNotDependOnTheRangeOrTheThreads) {
  const MatrixF points = near_subspaces(20000);
  const Neighbours whole = NeighbourIndex(points, Metric::angular, 3).of_rows(0, 20000, 10);
  const Job job({.threads = 7});
  const NeighbourIndex index(points, Metric::angular, 3);
  for (const auto& [first, count] : {std::pair{0, 1}, {4321, 2500}, {19993, 7}}) {
    const Neighbours part = index.of_rows(first, count, 10);
    EXPECT_TRUE(part.indices == whole.indices.middleRows(first, count));
    EXPECT_TRUE(part.distances == whole.distances.middleRows(first, count));
  }
}

TEST(ApproximateNeighbours, GiveWayToExactSearchOnShapelessData) {
  const MatrixF noise = Random(4).normal_matrix(10000, 70).cast<float>();
  const NeighbourIndex index(noise, Metric::euclidean, 0);
  EXPECT_TRUE(index.is_exact());
  EXPECT_EQ(row_of(index.of_rows(7, 1, 20), 0),
            sorted_neighbours(noise, noise.row(7), Metric::euclidean, 7, 20));
}

TEST(ApproximateNeighbours, ResolveTightGroupsThatLieFarApart) {
  MatrixF points = Random(5).normal_matrix(24000, 3).cast<float>();
  points.topRows(12000).array() += 1e4F;
  points(23999, 0) = 1e12F;
  const NeighbourIndex index(points, Metric::euclidean, 0);
  ASSERT_FALSE(index.is_exact());
  const Neighbours found = index.of_rows(0, 24000, 2);
  for (Index i = 0; i < 24000; i += 2000) {
    EXPECT_EQ(row_of(found, i), sorted_neighbours(points, points.row(i), Metric::euclidean, i, 2));
  }
}

TEST(ApproximateNeighbours, ResolveTinyAngles) {
  MatrixF points = Random(6).normal_matrix(24000, 4).cast<float>();
  points.col(0).head(12000).array() += 1e4F;
  points.col(1).tail(12000).array() += 1e4F;
  for (Index i = 0; i < 24000; i += 2) points.row(i) *= -1;
  points.rowwise().normalize();
  expect_exact(points.topRows(500), Metric::angular, 3);
  const NeighbourIndex index(points, Metric::angular, 0);
  ASSERT_FALSE(index.is_exact());
  const Neighbours found = index.of_rows(0, 24000, 2);
  for (Index i = 0; i < 24000; i += 2000) {
    EXPECT_EQ(row_of(found, i), sorted_neighbours(points, points.row(i), Metric::angular, i, 2));
  }
}

// Far-apart subspaces, so that a neighbour from another one shows a point lost among strangers.
TEST(ApproximateNeighbours, LeaveNoPointStranded) {
  constexpr int kGroups = 10;
  constexpr int kSize = 10000;
  Random random(7);
  MatrixF points(kGroups * kSize, 50);
  const MatrixF coordinates = random.normal_matrix(kSize, 5).cast<float>();
  for (int group = 0; group < kGroups; ++group) {
    const MatrixF basis = random.normal_matrix(5, 50).cast<float>();
    points.middleRows(group * kSize, kSize) = times(coordinates, basis);
  }
  for (auto row : points.rowwise()) row.normalize();
  const NeighbourIndex index(points, Metric::angular, 0);
  ASSERT_FALSE(index.is_exact());
  const Neighbours found = index.of_rows(0, points.rows(), 10);
  int strangers = 0;
  for (int i = 0; i < points.rows(); ++i) strangers += found.indices(i, 9) / kSize != i / kSize;
  EXPECT_EQ(strangers, 0);
}

TEST(ApproximateNeighbours, CopeWithManyCopiesOfFewPoints) {
  MatrixF points = MatrixF::Zero(30000, 2);
  points.bottomRows(3).setOnes();
  const Neighbours found = NeighbourIndex(points, Metric::euclidean, 0).of_rows(29990, 10, 3);
  EXPECT_EQ(row_of(found, 0), (std::vector{0, 1, 2}));
  EXPECT_EQ(row_of(found, 9), (std::vector{29997, 29998, 0}));
}

TEST(Neighbours, SharesBuildTheSameIndex) {
  const Job job({});
  MatrixF points = MatrixF::Zero(20000, 12);
  points.leftCols(3) = Random(5).normal_matrix(points.rows(), 3).cast<float>();
  const NeighbourIndex whole(points, Metric::euclidean, 1);
  ASSERT_FALSE(whole.is_exact());
  NeighbourIndex first(points, Metric::euclidean, 1, Indexing::in_shares);
  NeighbourIndex second(points, Metric::euclidean, 1, Indexing::in_shares);
  EXPECT_THROW((void)first.of_rows(0, 1, 5), InputError);
  EXPECT_THROW((void)first.share_of(1, 0, 1), InputError);
  for (int step = 0; step < kIndexSteps; ++step) {
    const std::vector shares{first.share_of(step, 0, 3), second.share_of(step, 1, 3),
                             first.share_of(step, 2, 3)};
    EXPECT_THROW(first.finish_step(step, {shares[0]}), InputError);
    first.finish_step(step, shares);
    second.finish_step(step, shares);
    // A lost share can be worked out again later.
    EXPECT_EQ(first.share_of(step, 1, 3)[0].numbers, shares[1][0].numbers);
  }
  EXPECT_EQ(second.search_order(), whole.search_order());
  EXPECT_EQ(second.of_rows(0, 2000, 5).indices, whole.of_rows(0, 2000, 5).indices);
}

}  // namespace
}  // namespace lnrsi

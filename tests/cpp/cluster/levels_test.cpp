#include <algorithm>
#include <climits>
#include <map>
#include <set>
#include <vector>

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "hard_inputs.hpp"
#include "lnrsi/cluster.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

/// Three families, 100 apart, of four clouds of 50 points, each moved by `shift` on its own axis.
Matrix families(double shift) {
  Matrix points = Random(0).normal_matrix(600, 7);
  for (Index i = 0; i < 600; ++i) {
    points(i, i / 200) += 100;
    points(i, 3 + i / 50 % 4) += shift;
  }
  return points;
}

Grouping grouped(const Matrix& points, int k) {
  return cluster(points, {.k = k, .space = "euclidean"});
}

double least_error(const std::vector<Labels>& levels, const Labels& truth) {
  double least = 1;
  for (const Labels& level : levels) least = std::min(least, score(level, truth).error);
  return least;
}

void expect_nested(const std::vector<Labels>& levels, const Labels& own) {
  EXPECT_EQ(std::ranges::count(levels, own), 1);
  EXPECT_LE(levels.size(), 5);
  for (std::size_t fine = 1; fine < levels.size(); ++fine) {
    const Labels& coarse = levels[fine - 1];
    std::map<int, int> parents;
    for (std::size_t i = 0; i < own.size(); ++i) {
      ASSERT_EQ(parents.emplace(levels[fine][i], coarse[i]).first->second, coarse[i]);
      ASSERT_EQ(levels[fine][i] == kRejected, coarse[i] == kRejected);
    }
    EXPECT_GT(parents.size(), std::set(coarse.begin(), coarse.end()).size());
  }
}

// At a shift of 5 the clouds of a family touch, and at 20 only their centres relate them.
TEST(Levels, BothLevelsOfAHierarchyAreFoundFromEither) {
  for (const double shift : {5, 20}) {
    for (const int k : {1, 3, 12}) {
      SCOPED_TRACE(::testing::Message() << "shift " << shift << ", k " << k);
      const Grouping result = grouped(families(shift), k);
      const std::vector<Labels> levels = group_levels(result);
      expect_nested(levels, result.labels);
      EXPECT_LT(least_error(levels, testing::block_labels(12, 50)), 0.02);
      if (k > 1) {
        EXPECT_EQ(least_error(levels, testing::block_labels(3, 200)), 0);
      }
    }
  }
}

TEST(Levels, TheRunsOwnNumbersAndRejectionsAreKept) {
  Grouping result = grouped(families(5), 3);
  for (int& label : result.labels) label = INT_MAX - 1000 * label;
  for (int i = 0; i < 600; i += 7) result.labels[i] = kRejected;
  const std::vector<Labels> levels = group_levels(result);
  EXPECT_GT(levels.size(), 1);
  expect_nested(levels, result.labels);
}

TEST(Levels, RowOrderDoesNotMatter) {
  const Matrix points = families(3);
  const std::vector<Labels> levels = group_levels(grouped(points, 6));
  std::vector<Labels> reversed = group_levels(grouped(points.colwise().reverse(), 6));
  for (Labels& level : reversed) level = renumber({level.rbegin(), level.rend()});
  EXPECT_EQ(levels, reversed);
}

TEST(Levels, CopiesOfAPointStayTogether) {
  Matrix points = families(5);
  for (Index i = 1; i < 400; ++i) points.row(i) = points.row(0);
  for (const Labels& level : group_levels(grouped(points, 2))) {
    EXPECT_EQ(std::count(level.begin(), level.begin() + 400, level[0]), 400);
  }
}

TEST(Levels, AGraphWithoutEdgesHasOnlyItsOwnAndNoGraphIsRefused) {
  const Labels labels{0, 1, 2, 2};
  EXPECT_EQ(group_levels({.labels = labels, .affinity = Graph(4, 4)}), std::vector(1, labels));
  EXPECT_THROW((void)group_levels({.labels = labels}), InputError);
}

}  // namespace
}  // namespace lnrsi

#include "lnrsi/profile.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

/// By the definition, in two passes.
Trait direct_trait(const Points& points, const Labels& labels, int group, Index column) {
  std::vector<double> own;
  std::vector<double> others;
  for (Index i = 0; i < points.rows(); ++i) {
    if (labels[i] == kRejected || std::isnan(points(i, column))) continue;
    (labels[i] == group ? own : others).push_back(points(i, column));
  }
  const auto mean = [](const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  };
  Trait trait{group, std::to_string(column + 1), 0, mean(own), mean(others)};
  own.insert(own.end(), others.begin(), others.end());
  for (const double centre = mean(own); double& value : own) value = std::pow(value - centre, 2);
  trait.effect = (trait.mean - trait.others) / std::sqrt(mean(own));
  return trait;
}

/// The two strongest high traits of each group and the two strongest of the rest.
void expect_direct(const Points& points, const Labels& labels, const Labels& groups) {
  std::vector<Trait> expected;
  const auto weakness = [](const Trait& trait) { return -std::abs(trait.effect); };
  for (const int group : groups) {
    std::vector<Trait> all;
    all.reserve(points.cols());
    for (Index j = 0; j < points.cols(); ++j) all.push_back(direct_trait(points, labels, group, j));
    std::erase_if(all, [](const Trait& trait) { return std::isnan(trait.effect); });
    std::ranges::sort(all, std::greater(), &Trait::effect);
    std::ranges::sort(all.begin() + 2, all.end(), {}, weakness);
    std::ranges::sort(all.begin(), all.begin() + 4, {}, weakness);
    expected.insert(expected.end(), all.begin(), all.begin() + 4);
  }
  const std::vector<Trait> found = profile_groups(points, labels, {.traits = 4});
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].group, expected[i].group);
    EXPECT_EQ(found[i].feature, expected[i].feature);
    EXPECT_NEAR(found[i].effect, expected[i].effect, 1e-5);
    EXPECT_NEAR(found[i].mean, expected[i].mean, 1e-5);
    EXPECT_NEAR(found[i].others, expected[i].others, 1e-5);
  }
}

Labels three_groups_and_rejects() {
  Labels labels(120);
  for (int i = 0; i < 120; ++i) labels[i] = Labels{kRejected, 4, 0, INT_MAX}[i % 4];
  return labels;
}

TEST(Profile, FarOffColumnsWithGapsMatchTheDefinition) {
  Matrix points = Random(0).normal_matrix(120, 20).array() + 1e9;
  points.col(3).setConstant(0.125);
  points.row(0).setZero();
  for (Index i = 1; i < 120; i += 3) points(i, i % 20) = NAN;
  points.row(1).setConstant(NAN);
  expect_direct(points, three_groups_and_rejects(), {0, 4, INT_MAX});
}

TEST(Profile, SparsePointsMatchTheDefinitionAlsoInColumnsThatAGroupLacks) {
  MatrixF dense = Random(1).normal_matrix(120, 30).cast<float>().cwiseMax(0);
  for (Index i = 1; i < 120; i += 4) dense.row(i).head(12).setZero();
  const SparseRows sparse = graph_from_dense(dense);
  expect_direct(sparse, three_groups_and_rejects(), {0, 4, INT_MAX});
}

TEST(Profile, ACategoryGivesTheShareOfEachValue) {
  const Matrix points{{0, 0}, {0, 0}, {0, 0}, {2, NAN}, {1, 1}, {1, 1}, {1, 1}, {1, 0}};
  const Columns columns{{"island", "sex"}, {{"Biscoe", "Dream", "Torgersen"}, {"f", "m"}}};
  std::vector<std::string> found;
  for (const Trait& trait : profile_groups(points, {0, 0, 0, 0, 1, 1, 1, 1}, {columns})) {
    EXPECT_TRUE(trait.is_category);
    if (trait.group == 0) found.push_back(trait.feature + " " + std::to_string(trait.mean));
  }
  EXPECT_EQ(found, (std::vector<std::string>{"island=Dream 0.000000", "island=Biscoe 0.750000",
                                             "sex=f 1.000000", "island=Torgersen 0.250000"}));
}

TEST(Profile, OneGroupHasNothingToDifferFrom) {
  const Matrix points{{1}, {2}, {3}};
  EXPECT_TRUE(profile_groups(points, {0, 0, kRejected}).empty());
  EXPECT_THROW((void)profile_groups(points, {0, 1}), InputError);
}

}  // namespace
}  // namespace lnrsi

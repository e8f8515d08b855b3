#include "lnrsi/score.hpp"

#include <algorithm>
#include <array>

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace lnrsi {
namespace {

TEST(Score, MatchesKnownValues) {
  const Score result = score({0, 0, 1, 2}, {0, 0, 1, 1});
  EXPECT_DOUBLE_EQ(result.error, 0.25);
  EXPECT_NEAR(result.nmi, 0.8, 1e-12);
  EXPECT_NEAR(result.ari, 4.0 / 7, 1e-12);
  EXPECT_NEAR(score({0, 1, 0, 1}, {0, 0, 1, 1}).ari, -0.5, 1e-12);
}

TEST(Score, EqualPartitionsArePerfectEvenWhenTrivial) {
  for (const Labels& labels : {Labels{7}, Labels{3, 3, 3}, Labels{-5, 2000000000, 1}}) {
    const Score result = score(labels, renumber(labels));
    EXPECT_EQ(result.error, 0);
    EXPECT_EQ(result.nmi, 1);
    EXPECT_EQ(result.ari, 1);
  }
  EXPECT_NEAR(score({0, 0, 0}, {0, 1, 2}).nmi, 0, 1e-12);
  EXPECT_EQ(score({0, 0, 0}, {0, 1, 2}).ari, 0);
}

TEST(Score, ErrorIsTheLeastOverAllPermutations) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Index groups = 1 + random.below(5);
    const Index classes = 1 + random.below(5);
    Labels labels(5 + random.below(30));
    Labels truth(labels.size());
    for (int& label : labels) label = random.below(groups);
    for (int& label : truth) label = random.below(classes);
    std::array renamed{0, 1, 2, 3, 4};
    double least = 1;
    do {
      double wrong = 0;
      for (std::size_t i = 0; i < labels.size(); ++i) wrong += renamed[labels[i]] != truth[i];
      least = std::min(least, wrong / labels.size());
    } while (std::ranges::next_permutation(renamed).found);
    ASSERT_DOUBLE_EQ(score(labels, truth).error, least);
  }
}

TEST(Score, CopesWithAsManyLabelsAsPoints) {
  Labels labels(100000);
  Labels truth(labels.size());
  for (int i = 0; i < std::ssize(labels); ++i) {
    labels[i] = i / 2;
    truth[i] = (i + 1) / 2;
  }
  EXPECT_DOUBLE_EQ(score(labels, truth).error, 0.5);
}

TEST(Score, RefusesDifferentLengths) {
  EXPECT_THROW((void)score({0, 1}, {0}), InputError);
  EXPECT_THROW((void)score({}, {}), InputError);
}

TEST(Confusion, NamesItsRowsAndColumnsAndMatchesThem) {
  const Confusion table = confusion({5, 5, -1, 9, 9}, {2, 2, 2, 1, 1});
  EXPECT_EQ(table.groups, (std::vector{-1, 5, 9}));
  EXPECT_EQ(table.classes, (std::vector{1, 2}));
  EXPECT_EQ(table.matches, (std::vector{-1, 1, 0}));
  EXPECT_EQ(table.counts.coeff(1, 1), 2);
}

TEST(Renumber, CountsByFirstAppearanceAndKeepsRejections) {
  EXPECT_EQ(renumber({4, kRejected, 9, 4, -7}), (Labels{0, kRejected, 1, 0, 2}));
}

}  // namespace
}  // namespace lnrsi

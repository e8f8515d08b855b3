#include "select/ranking.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace lnrsi {
namespace {

using Hearings = std::vector<Hearing>;

TEST(Ranking, HalfTheDoubtGivesSixteenTimesTheWeightWithinAParty) {
  const auto weights = rank_candidates(Hearings{{0, 1, {{0, 0.91}, {1, 0.81}}}}, 2);
  EXPECT_NEAR(weights[0], 16.0 / 17, 1e-9);
  EXPECT_NEAR(weights[1], 1.0 / 17, 1e-9);
}

TEST(Ranking, ManyDoubtfulHearingsDoNotOutvoteASureOne) {
  Hearings hearings{{0, 1, {{0, 0.9}}}};
  for (int candidate = 1; candidate < 50; ++candidate)
    hearings.push_back({1, 1, {{candidate, 0.8}}});
  EXPECT_EQ(rank_candidates(hearings, 50)[0], 1);
}

TEST(Ranking, AWitnessCastsDoubtButGetsNoWeight) {
  const Hearings hearings{{0, 1, {{0, 0.9}, {kWitness, 0.2}}}, {1, 1, {{1, 0.8}, {kWitness, 0.8}}}};
  EXPECT_EQ(rank_candidates(hearings, 2), (std::vector<double>{0, 1}));
}

TEST(Ranking, CautionCountsAgainstCutsThatAgreeEasily) {
  const Hearings hearings{{0, 3, {{0, 0.9}}}, {1, 1, {{1, 0.85}}}};
  EXPECT_EQ(rank_candidates(hearings, 2), (std::vector<double>{0, 1}));
}

TEST(Ranking, FullAgreementSharesTheWeightEvenly) {
  const Hearings hearings{{0, 1, {{0, 1}}}, {1, 1, {{1, 1}}}};
  EXPECT_EQ(rank_candidates(hearings, 2), (std::vector<double>{0.5, 0.5}));
}

}  // namespace
}  // namespace lnrsi

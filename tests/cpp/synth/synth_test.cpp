#include "lnrsi/synth.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "hard_inputs.hpp"
#include "linalg/decompositions.hpp"

namespace lnrsi::testing {
namespace {

Index exact_rank(const Matrix& points) {
  const Vector values = thin_svd(points).values;
  return (values.array() > 1e-10 * values[0]).count();
}

TEST(Synth, ArrangementsSpanWhatTheySay) {
  for (const auto& [arrangement, span] :
       {std::pair{"independent", 20}, std::pair{"random", 20}, std::pair{"dependent", 10},
        std::pair{"intersecting", 2 + 5 * 2}}) {
    const Synthetic data = make_subspaces(
        {.points = 50, .features = 30, .arrangement = parse_arrangement(arrangement), .shared = 2});
    EXPECT_EQ(data.labels, block_labels(5, 10));
    EXPECT_EQ(exact_rank(data.points), span) << arrangement;
    EXPECT_EQ(exact_rank(data.points.middleRows(10, 10)), 4);
    EXPECT_NEAR(data.points.row(7).norm(), 1, 1e-12);
  }
}

TEST(Synth, NoiseIsAShareOfThePointsLength) {
  const Matrix clean = 7 * make_subspaces().points;
  const Matrix noisy = make_damaged(clean, {}, {.noise = 0.05}).points;
  EXPECT_NEAR((noisy - clean).norm() / clean.norm(), 0.05, 0.001);
}

TEST(Synth, OnlyTheListedPointsAreCorrupted) {
  const Matrix clean = make_subspaces().points;
  const Synthetic data = make_subspaces({.damage = {.corrupted_points = 0.2}});
  std::vector<Index> changed;
  for (Index row = 0; row < clean.rows(); ++row) {
    if (data.points.row(row) != clean.row(row)) changed.push_back(row);
  }
  EXPECT_EQ(changed.size(), 100);
  EXPECT_EQ(changed, data.damaged);
}

TEST(Synth, EntriesAndOutliersComeInTheirShares) {
  const Matrix clean = make_subspaces().points;
  const Matrix corrupted = make_subspaces({.damage = {.corrupted_entries = 0.1}}).points;
  EXPECT_NEAR((corrupted.array() != clean.array()).count(), 5000, 300);
  EXPECT_LE(corrupted.maxCoeff(), clean.maxCoeff());
  EXPECT_NEAR(make_subspaces({.damage = {.missing = 0.3}}).points.array().isNaN().count(), 15000,
              400);
  const Synthetic data = make_subspaces({.damage = {.outliers = 0.1}});
  EXPECT_EQ(std::ranges::count(data.labels, kRejected), 50);
  EXPECT_EQ(exact_rank(data.points), 20 + 50);
}

TEST(Synth, AnOcclusionIsOneBlockOfTheGivenArea) {
  const Matrix clean = make_subspaces({.points = 10, .features = 200}).points;
  const Synthetic data = make_damaged(
      clean, {}, {.occluded = 0.3, .occlusion = 0.25, .image_shape = ImageShape{20, 10}});
  ASSERT_EQ(data.damaged.size(), 3);
  const Matrix change = (data.points - clean).row(data.damaged[0]);
  const auto covered = Eigen::Map<const Matrix>(change.data(), 20, 10).array() != 0;
  EXPECT_EQ(covered.count(), 50);
  EXPECT_EQ(covered.rowwise().any().count(), 10);
  EXPECT_EQ(covered.colwise().any().count(), 5);
}

TEST(Synth, TheSeedAloneDecidesTheData) {
  const auto make = [](std::uint64_t seed, int threads) {
    return make_subspaces({.points = 5000,
                           .features = 8,
                           .damage = {.noise = 0.1, .outliers = 0.5},
                           .seed = seed,
                           .execution = {.threads = threads}})
        .points;
  };
  EXPECT_TRUE(make(0, 1) == make(0, 7));
  EXPECT_FALSE(make(0, 1) == make(1, 1));
}

TEST(Synth, AnAffineCameraGivesFourDimensionsToEachMotion) {
  const Synthetic affine = make_scene({.points = 60, .noise = 0, .perspective = 0});
  EXPECT_EQ(affine.labels, block_labels(3, 20));
  EXPECT_EQ(exact_rank(affine.points.topRows(20)), 4);
  EXPECT_EQ(exact_rank(affine.points), 12);
  EXPECT_GT(exact_rank(make_scene({.points = 60, .noise = 0, .perspective = 1}).points), 12);
}

TEST(Synth, BrokenTracksKeepHalfOfTheirFrames) {
  const Synthetic data = make_scene({.broken = 0.5, .outliers = 0.1});
  const auto lost = data.points.array().isNaN().rowwise().count().eval();
  EXPECT_EQ((lost > 0).count(), 150);
  EXPECT_LE(lost.maxCoeff(), 30);
  EXPECT_EQ(std::ranges::count(data.labels, kRejected), 30);
}

TEST(Synth, RefusesImpossibleOptions) {
  for (const SubspaceOptions& options :
       std::vector<SubspaceOptions>{{.points = 4},
                                    {.dimension = 101},
                                    {.features = 19, .arrangement = Arrangement::independent},
                                    {.k = 2, .arrangement = Arrangement::dependent},
                                    {.arrangement = Arrangement::intersecting, .shared = 4},
                                    {.damage = {.noise = -1}},
                                    {.damage = {.occluded = 0.5}},
                                    {.damage = {.image_shape = ImageShape{3, 33}}},
                                    {.damage = {.missing = 1.5}},
                                    {.points = 1000000, .execution = {.memory = 1000000}}}) {
    EXPECT_THROW((void)make_subspaces(options), InputError);
  }
  EXPECT_THROW((void)make_scene({.frames = 1}), InputError);
  EXPECT_THROW((void)make_damaged(planes(), Labels(3), {}), InputError);
  EXPECT_THROW((void)parse_arrangement("skew"), InputError);
}

}  // namespace
}  // namespace lnrsi::testing

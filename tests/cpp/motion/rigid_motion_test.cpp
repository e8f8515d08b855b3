#include "motion/rigid/rigid_motion.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "base/groups.hpp"
#include "base/random.hpp"
#include "motion/rigid/merging.hpp"

namespace lnrsi {
namespace {

/// A pinhole camera drives down a street of random points, which leave its view as it passes.
/// Tracks from `first_crossing` on belong to a body that also crosses the street.
TrackTable street(Index tracks, Index first_crossing, double noise, std::uint64_t seed = 0) {
  Random random(seed);
  TrackTable table(12, tracks);
  for (Index i = 0; i < tracks; ++i) {
    const double x = 8 * random.uniform() - 4;
    const double y = 4 * random.uniform() - 2;
    const double z = 7 + 20 * random.uniform();
    for (Index frame = 0; frame < table.frames(); ++frame) {
      const auto time = static_cast<double>(frame);
      const double depth = z - 0.7 * time;
      const double across = x + (i < first_crossing ? 0.1 * std::sin(time) : 0.02 * time * time);
      if (depth < 2) continue;
      table.x(frame, i) = across / depth + noise * random.normal();
      table.y(frame, i) = (y + 0.05 * time) / depth + noise * random.normal();
      table.seen(frame, i) = 1;
    }
  }
  return table;
}

TEST(RigidMotion, ResidualsEstimateTheNoiseUnderStrongPerspective) {
  constexpr double kNoise = 1e-3;
  for (const Index tracks : {25, 200}) {
    const RigidMotion motion(street(tracks, tracks, kNoise), {.sweeps = 60});
    EXPECT_NEAR(motion.residuals().mean() / (kNoise * kNoise), 1, 0.25) << tracks;
  }
}

TEST(RigidMotion, ExplainsNewPointsOfItsBodyAndNoOthers) {
  const RigidMotion motion(street(100, 100, 0), {.sweeps = 60});
  const VectorF residuals = motion.residuals_of(street(40, 20, 0, 1)).cwiseSqrt();
  EXPECT_LT(residuals.head(20).maxCoeff(), 2e-4);
  EXPECT_GT(residuals.tail(20).minCoeff(), 1e-3);
}

TEST(RigidMotion, StaysFiniteOnOnePointAndOnAStillBody) {
  TrackTable still(5, 9);
  still.seen.leftCols(9).setOnes();
  still.x.leftCols(9).rowwise() = Eigen::RowVectorXf::LinSpaced(9, -1, 1);
  for (const TrackTable& table : {still, still.of_tracks({3})}) {
    EXPECT_TRUE((RigidMotion(table, {.sweeps = 12}).residuals().array() < 1e-9).all());
  }
}

/// Two bodies of 60 tracks, with no neighbours and no affinity to help.
RigidGroups two_bodies() {
  return {{street(120, 60, 1e-4), RowMatrix<int>::Constant(120, 1, -1), 10}, {.sweeps = 30}};
}

Labels in_blocks(const Labels& blocks) {
  Labels labels;
  for (const int label : blocks) labels.insert(labels.end(), 120 / blocks.size(), label);
  return labels;
}

TEST(RigidGroups, PolishingReturnsStraysToTheirBody) {
  Labels labels = in_blocks({0, 1});
  std::swap(labels[5], labels[70]);
  EXPECT_EQ(two_bodies().polished(labels, 4), in_blocks({0, 1}));
}

TEST(RigidGroups, MergingJoinsThePiecesOfEachBody) {
  const std::vector<Labels> levels =
      merge_pieces(two_bodies(), Graph(120, 120), in_blocks({0, 2, 1, 3}), 2);
  EXPECT_EQ(levels[1], in_blocks({0, 1}));
}

TEST(RigidGroups, AnExchangeFreesABodyThatHidesInAnothersGroup) {
  const Members hidden = group_members(in_blocks({0, 1}))[1];
  EXPECT_EQ(exchange_groups(two_bodies(), in_blocks({0, 1, 1, 1}), {hidden}, 1), in_blocks({0, 1}));
}

}  // namespace
}  // namespace lnrsi

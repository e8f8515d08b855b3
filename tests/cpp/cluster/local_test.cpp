#include "solvers/local.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "cuts/spectral/gaps.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/principal.hpp"
#include "linalg/scaling.hpp"

namespace lnrsi {
namespace {

// The gradient of the documented objective, from the points themselves, must vanish on the
// positive weights and be nonnegative on the rest. A sum constraint shifts it by one multiplier.
TEST(LocalRepresentation, MeetsTheOptimalityConditions) {
  const MatrixF points = unit_rows<float>(Random(4).normal_matrix(80, 11));
  for (const Metric metric : {Metric::angular, Metric::euclidean}) {
    for (const double fit : {0.05, 20.0}) {
      const LocalOptions options{.metric = metric, .neighbours = 15, .fit = fit, .locality = 0.1};
      const Neighbours near = NeighbourIndex(points, metric, 0).of_rows(0, 80, 15);
      const MatrixF weights = represent_locally(points, points, near.indices, options).weights;
      for (Index i = 0; i < 80; ++i) {
        const Vector y = points.row(i).cast<double>();
        Matrix used = points(near.indices.row(i), Eigen::all).cast<double>();
        if (metric == Metric::angular) used = (used * y).cwiseSign().eval().asDiagonal() * used;
        const Vector distance = (used.rowwise() - y.transpose()).rowwise().norm();
        const Vector w = (distance.array() - distance[0]) / (distance[14] - distance[0]);
        const Vector z = weights.row(i).cast<double>();
        Vector gradient =
            z / fit + 0.1 * w + used * (used.transpose() * z - y) / distance.cwiseAbs2().mean();
        if (metric == Metric::euclidean) {
          EXPECT_NEAR(z.sum(), 1, 1e-6);
          gradient.array() -= gradient.dot(z);
        }
        EXPECT_GE(z.minCoeff(), 0);
        EXPECT_GT(gradient.minCoeff(), -1e-4);
        EXPECT_LT(std::abs(gradient.dot(z)), 1e-4);
      }
    }
  }
}

TEST(Principal, MatchesTheSvdOfLowRankDataOfAnyShape) {
  Random random(5);
  for (const auto& [n, d] : {std::pair{200, 12}, {12, 200}, {200, 150}}) {
    const Matrix data = random.normal_matrix(n, 7) * random.normal_matrix(7, d);
    const Principal principal = principal_directions(data.cast<float>(), 10, 0);
    ASSERT_EQ(principal.values.size(), 7);
    EXPECT_TRUE(principal.values.isApprox(thin_svd(data).values.head(7), 1e-5));
    EXPECT_TRUE(
        (data * principal.directions.transpose() * principal.directions).isApprox(data, 1e-5));
  }
}

TEST(GroupCount, TheFirstOfTwoEqualStepsWins) {
  const Spectrum spectrum{
      .values = Vector{{0, 0, 0.5, 1}}, .component = Labels(12), .components = 2};
  EXPECT_EQ(rank_group_counts(spectrum).at(0).k, 2);
}

}  // namespace
}  // namespace lnrsi

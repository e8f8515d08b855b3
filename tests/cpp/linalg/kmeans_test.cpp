#include "linalg/kmeans.hpp"

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "base/random.hpp"
#include "hard_inputs.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

MatrixF tight_blobs(int groups, int size) {
  Random random(1);
  const Matrix centres = random.normal_matrix(groups, 8);
  Matrix points = 0.02 * random.normal_matrix(groups * size, 8);
  for (Index i = 0; i < points.rows(); ++i) points.row(i) += centres.row(i / size);
  return points.cast<float>();
}

TEST(KMeans, FindsManyBlobsAndReportsTheirInertia) {
  const MatrixF points = tight_blobs(60, 10);
  const KMeans result = kmeans(points, 60);
  EXPECT_EQ(renumber(result.labels), testing::block_labels(60, 10));
  const double inertia = (points - result.centres(result.labels, Eigen::all)).squaredNorm();
  EXPECT_NEAR(result.inertia, inertia, 0.01 * inertia);
}

TEST(KMeans, LargeInputsGiveOneAnswerOnAnyNumberOfThreads) {
  const MatrixF points = tight_blobs(5, 5000);
  const KMeans serial = kmeans(points, 5);
  EXPECT_EQ(renumber(serial.labels), testing::block_labels(5, 5000));
  const Job job({.threads = 7});
  EXPECT_EQ(kmeans(points, 5).centres, serial.centres);
}

TEST(KMeans, IdenticalPointsShareALabel) {
  const MatrixF points{{1, 0}, {1, 0}, {1, 0}, {0, 1}, {0, 1}, {0, 1}};
  EXPECT_EQ(renumber(kmeans(points, 3).labels), testing::block_labels(2, 3));
}

TEST(KMeans, AnEmptyCentreIsPutToUse) {
  const MatrixF points{{0}, {1}, {10}, {11}};
  const KMeans result = kmeans(points, 2, {.starts = 0, .guess = MatrixF{{5}, {100}}});
  EXPECT_EQ(renumber(result.labels), testing::block_labels(2, 2));
}

TEST(KMeans, CanIgnoreSigns) {
  const MatrixF points{{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  const KMeans result = kmeans(points, 2, {.ignore_sign = true});
  EXPECT_EQ(renumber(result.labels), testing::block_labels(2, 2));
  EXPECT_EQ(nearest_centres(-points, result.centres, true), result.labels);
}

}  // namespace
}  // namespace lnrsi

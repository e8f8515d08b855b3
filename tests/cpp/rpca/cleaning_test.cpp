#include "lnrsi/cleaning.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "hard_inputs.hpp"
#include "lnrsi/rpca.hpp"

namespace lnrsi {
namespace {

/// Unit points in the first 4 of 40 dimensions; every tenth also has noise in the others.
Matrix partly_corrupted(Index count) {
  Random random(5);
  Matrix points = Matrix::Zero(count, 40);
  points.leftCols(4) = random.normal_matrix(count, 4).rowwise().normalized();
  for (Index i = 0; i < count; i += 10) {
    points.row(i).tail(36) = random.normal_matrix(1, 36).normalized();
  }
  return points;
}

TEST(Cleaning, LeavesCleanDataAlone) {
  const Matrix planes = testing::planes();
  EXPECT_TRUE(clean_columns(planes) == planes);
  const Matrix noise = Random(6).normal_matrix(20, 50);
  EXPECT_TRUE(clean_columns(noise) == noise);
}

TEST(Cleaning, RemovesCorruptionAndKeepsEachPointsDirection) {
  for (const Index count : {300, 9000}) {  // The larger is learned on a sample.
    const Matrix points = partly_corrupted(count);
    const Matrix cleaned = clean_columns(points);
    EXPECT_LT(cleaned.rightCols(36).rowwise().norm().maxCoeff(), 0.05);
    const Matrix directions = cleaned.leftCols(4).rowwise().normalized();
    EXPECT_LT((directions - points.leftCols(4)).rowwise().norm().maxCoeff(), 0.05);
  }
}

TEST(Cleaning, SolvesTheSameProblemAsRobustPca) {
  const Matrix points = 1e-3 * (partly_corrupted(100) + 0.05 * Random(7).normal_matrix(100, 40));
  const Matrix optimum = robust_pca(points, {.norm = ErrorNorm::l21, .weight = 0.4}).low_rank;
  EXPECT_LT((clean_columns(points, {.gamma = 0.4}) - optimum).norm(), 2e-3 * optimum.norm());
}

TEST(Cleaning, NeverErasesAPoint) {
  Matrix points = partly_corrupted(300);
  points.row(0).head(4).setZero();
  points.row(1).setZero();
  EXPECT_TRUE(clean_columns(points).topRows(2) == points.topRows(2));
  EXPECT_TRUE(clean_columns(points, {.gamma = 1e-9}) == points);
  EXPECT_THROW((void)clean_columns(points, {.gamma = 0}), InputError);
}

}  // namespace
}  // namespace lnrsi

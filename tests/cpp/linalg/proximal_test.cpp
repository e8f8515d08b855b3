#include "linalg/proximal.hpp"

#include <gtest/gtest.h>

namespace lnrsi {
namespace {

/// A matrix with the given singular values and fixed singular vectors.
Matrix with_singular_values(Index rows, Index cols, const Vector& values) {
  Random random(1);
  Matrix left = random.normal_matrix(values.size(), rows);
  Matrix right = random.normal_matrix(values.size(), cols);
  orthonormalise_rows(left);
  orthonormalise_rows(right);
  return transposed_times(left, Matrix(values.asDiagonal() * right));
}

Vector halving_every_five(Index count) {
  return (Vector::LinSpaced(count, 0, count - 1).array() * -std::log(2.0) / 5).exp();
}

TEST(Proximal, EntriesAndRowsShrinkAsFarAsZero) {
  EXPECT_EQ(soft_threshold(3.0, 1.0), 2);
  EXPECT_EQ(soft_threshold(-2.0, 1.0), -1);
  EXPECT_EQ(soft_threshold(-0.5, 1.0), 0);
  EXPECT_EQ(shrink_factor(10.0, 5.0), 0.5);
  EXPECT_EQ(shrink_factor(0.0, 5.0), 0);
}

TEST(Proximal, SingularValuesFallByTheThreshold) {
  const Vector values = halving_every_five(40);
  for (const double threshold : {2.0, 0.3, 1e-9, 0.0}) {
    for (const Index rows : {40, 90}) {
      const Vector shrunk = (values.array() - threshold).max(0);
      Matrix matrix = with_singular_values(rows, 60, values);
      EXPECT_NEAR(shrink_singular_values(matrix, threshold), shrunk.sum(), 1e-10);
      EXPECT_LT((matrix - with_singular_values(rows, 60, shrunk)).norm(), 1e-10);
    }
  }
}

TEST(Proximal, WarmStartConvergesAsTheRankRisesAndFalls) {
  const Vector values = halving_every_five(150);
  const MatrixF matrix = with_singular_values(200, 160, values).cast<float>();
  PartialSvd<float> warm;
  for (const float threshold : {2.0F, 0.3F, 0.05F, 1e-4F, 0.6F}) {
    MatrixF shrunk;
    for (int call = 0; call < 6; ++call) {
      shrunk = matrix;
      shrink_singular_values(shrunk, threshold, warm);
    }
    const Matrix expected = with_singular_values(200, 160, (values.array() - threshold).max(0));
    EXPECT_LT((shrunk.cast<double>() - expected).norm(), 1e-4) << threshold;
  }
}

TEST(Proximal, SpectralNormIsTheLargestSingularValue) {
  EXPECT_NEAR(spectral_norm(with_singular_values(90, 60, halving_every_five(40))), 1, 1e-3);
  EXPECT_EQ(spectral_norm<double>(Matrix::Zero(3, 2)), 0);
}

}  // namespace
}  // namespace lnrsi

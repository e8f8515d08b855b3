#include <array>
#include <vector>

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/listed_products.hpp"
#include "linalg/products.hpp"

namespace lnrsi {
namespace {

TEST(Products, EveryTilingMatchesOnePlainProduct) {
  const Job job({.threads = 2});
  Random random(1);
  for (const auto [n, m, d] : {std::array{3, 4, 5}, {700, 50, 70}, {70, 50, 700}, {40, 3000, 30}}) {
    const Matrix a = random.normal_matrix(n, m);
    const Matrix b = random.normal_matrix(m, d);
    const Matrix expected = a * b;
    EXPECT_LT((times(a, b) - expected).norm(), 1e-9);
    EXPECT_LT((times_transposed(a, Matrix(b.transpose())) - expected).norm(), 1e-9);
    EXPECT_LT((transposed_times(Matrix(a.transpose()), b) - expected).norm(), 1e-9);
  }
}

TEST(Products, ListedRowsOfEveryLengthAndNumber) {
  Random random(2);
  const std::vector<int> order{6, 0, 3, 3, 8, 1, 7, 2, 5};
  for (const Index d : {1, 4, 7, 8, 23, 37}) {
    const Matrix rows = random.normal_matrix(9, d);
    const MatrixF wider = random.normal_matrix(9, d + 3).cast<float>();
    for (const int count : {1, 4, 9}) {
      const std::vector listed(order.begin(), order.begin() + count);
      Vector products(count);
      listed_products(rows.row(4).data(), rows, listed, products.data());
      const Matrix chosen = Points(rows).copy<double>({listed.begin(), listed.end()});
      EXPECT_LT((products - chosen * rows.row(4).transpose()).norm(), 1e-12);
      Vector rest = Vector::Zero(d);
      subtract_listed(products.data(), rows, listed, rest.data());
      EXPECT_LT((rest + chosen.transpose() * products).norm(), 1e-12);
      VectorF floats(count);
      listed_products(wider.data(), wider.leftCols(d), listed, floats.data());
      for (int i = 0; i < count; ++i) {
        EXPECT_NEAR(floats[i], wider.row(0).head(d).dot(wider.row(listed[i]).head(d)), 1e-4);
      }
    }
  }
}

TEST(Decompositions, SvdRebuildsTallAndWideMatrices) {
  Random random(2);
  for (const Matrix& a : {random.normal_matrix(9, 4), random.normal_matrix(4, 9)}) {
    const auto svd = thin_svd(a);
    EXPECT_LT((svd.left * svd.values.asDiagonal() * svd.right - a).norm(), 1e-12);
  }
}

// The all-ones matrix plus I has eigenvalue n + 1 once, and 1 otherwise.
TEST(Decompositions, EigenpairsComeLargestFirstThroughARepeatedValue) {
  const Matrix a = Matrix::Ones(40, 40) + Matrix::Identity(40, 40);
  for (const Index count : {3, 40}) {
    const auto pairs = symmetric_eigen(a, count);
    EXPECT_NEAR(pairs.values[0], 41, 1e-10);
    EXPECT_NEAR(pairs.values[count - 1], 1, 1e-10);
    EXPECT_LT((pairs.vectors * a - pairs.values.asDiagonal() * pairs.vectors).norm(), 1e-10);
  }
}

TEST(Decompositions, OrthonormalRowsKeepTheirSpan) {
  const Matrix a = Random(3).normal_matrix(3, 8);
  Matrix q = a;
  orthonormalise_rows(q);
  EXPECT_LT((q * q.transpose() - Matrix::Identity(3, 3)).norm(), 1e-12);
  EXPECT_LT((a * q.transpose() * q - a).norm(), 1e-12);
}

TEST(Decompositions, PositiveDefiniteSolveReportsAnIndefiniteMatrix) {
  Matrix rows{{3, 3}};
  EXPECT_FALSE(solve_positive_definite(Matrix{{1, 2}, {2, 1}}, rows));
  ASSERT_TRUE(solve_positive_definite(Matrix{{2, 1}, {1, 2}}, rows));
  EXPECT_LT((rows - Matrix{{1, 1}}).norm(), 1e-12);
}

}  // namespace
}  // namespace lnrsi

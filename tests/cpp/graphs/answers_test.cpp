#include <algorithm>

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "graphs/run_method.hpp"
#include "graphs/strongest.hpp"
#include "hard_inputs.hpp"
#include "linalg/decompositions.hpp"
#include "subspaces.hpp"

// Each method against its definition. tests/cli/test_methods.py adds cvxpy and scikit-learn.
namespace lnrsi::testing {
namespace {

Matrix small_noisy_points() {
  Random random(5);
  return subspace_sample({2, 3, 2}, {25, 30, 25}, 9, 0.2, random).points.rowwise().normalized();
}

// The planes are orthogonal and Y^T Y = 10 I, so the projector is Y Y^T / 10.
TEST(Answers, NoiselessClosedFormsAreTheProjector) {
  const Matrix points = planes();
  const Matrix projector = points * points.transpose() / 10;
  const auto distance = [&](const char* method, const Parameters& parameters, double scale = 1) {
    return (MethodRun(method, points, 3, parameters).coefficients() - scale * projector).norm();
  };
  EXPECT_LT(distance("sim", {}), 1e-5);
  EXPECT_LT(distance("rsi", {}), 1e-5);
  EXPECT_LT(distance("lrr", {.loss = Loss::exact}), 1e-5);
  EXPECT_LT(distance("lrr", {.fit = 1, .tolerance = 1e-8}), 1e-5);
  EXPECT_LT(distance("lrr", {.loss = Loss::squared, .fit = 0.4}, 1 - 1 / (0.4 * 10)), 1e-5);
}

TEST(Answers, LsrHasNoSlopeAlongAnyFreeCoefficient) {
  const Matrix points = small_noisy_points();
  for (const bool zero_diagonal : {false, true}) {
    const MethodRun result("lsr", points, 3, {.fit = 3, .zero_diagonal = zero_diagonal});
    const Matrix z = result.coefficients();
    const Matrix residual = points - z * points;
    Matrix slope = z - 3 * residual * points.transpose();
    if (zero_diagonal) slope.diagonal() = z.diagonal();
    EXPECT_LT(slope.cwiseAbs().maxCoeff(), 1e-5);
    EXPECT_NEAR(result.summary.convergence->objective,
                (z.squaredNorm() + 3 * residual.squaredNorm()) / 2, 1e-5);
  }
}

// Any multiplier L with rows no longer than fit and |L Y^T|_2 <= 1 bounds the optimum by <L, Y>.
TEST(Answers, LrrClosesItsDualityGap) {
  const Matrix points = small_noisy_points();
  const MethodRun result("lrr", points, 3, {.fit = 0.15, .tolerance = 1e-7});
  const Matrix residual = points - result.coefficients() * points;
  ASSERT_GT(residual.rowwise().norm().minCoeff(), 1e-3);
  const double primal =
      thin_svd(result.coefficients()).values.sum() + 0.15 * residual.rowwise().norm().sum();
  Matrix multiplier = 0.15 * residual.rowwise().normalized();
  multiplier /= std::max(1.0, thin_svd<double>(multiplier * points.transpose()).values[0]);
  EXPECT_NEAR(multiplier.cwiseProduct(points).sum() / primal, 1, 1e-4);
  EXPECT_NEAR(result.summary.convergence->objective / primal, 1, 1e-5);
}

void expect_elastic_net_optimum(const Matrix& points, double l1_ratio, bool affine) {
  const MethodRun result("ssc", points, 3,
                         {.fit = 30, .affine = affine, .l1_ratio = l1_ratio, .unit_length = false});
  ASSERT_EQ(result.summary.convergence->status, Status::converged);
  const Matrix z = result.coefficients();
  const Matrix pulls = 30 * (points - z * points) * points.transpose() - (1 - l1_ratio) * z;
  for (Index i = 0; i < z.rows(); ++i) {
    Index largest = 0;
    z.row(i).maxCoeff(&largest);
    Vector pull = pulls.row(i);
    if (affine) pull.array() += l1_ratio - pull[largest];
    pull[i] = 0;
    ASSERT_EQ(z(i, i), 0);
    ASSERT_LT(pull.cwiseAbs().maxCoeff(), l1_ratio + 2e-3);
    ASSERT_NEAR(pull.dot(z.row(i)), l1_ratio * z.row(i).cwiseAbs().sum(), 2e-3);
    ASSERT_NEAR(affine ? z.row(i).sum() : 1, 1, 1e-4);
  }
}

TEST(Answers, SscMeetsItsOptimalityConditions) {
  Random random(6);
  // Without noise the active points are often dependent, which the solver must survive.
  const Matrix noiseless = subspace_sample({2, 3}, {30, 30}, 4, 0, random).points;
  for (const double l1_ratio : {1.0, 0.5}) {
    for (const bool affine : {false, true}) {
      SCOPED_TRACE(std::to_string(l1_ratio) + (affine ? " affine" : ""));
      expect_elastic_net_optimum(small_noisy_points(), l1_ratio, affine);
      expect_elastic_net_optimum(noiseless, l1_ratio, affine);
    }
  }
}

TEST(Answers, OmpLeavesAResidualOrthogonalToItsAtoms) {
  const Matrix points = small_noisy_points();
  const Matrix z = MethodRun("omp", points, 3, {.neighbours = 4, .tolerance = 1e-6}).coefficients();
  EXPECT_EQ((z.array() != 0).count(), 4 * points.rows());
  EXPECT_EQ(z.diagonal().norm(), 0);
  EXPECT_LT(((points - z * points) * points.transpose()).cwiseProduct(z).norm(), 1e-5);
}

TEST(Answers, IterativeMethodsWarnAtTheirLimit) {
  for (const char* method : {"lrr", "ssc"}) {
    const MethodRun result(method, small_noisy_points(), 3,
                           {.tolerance = 1e-12, .max_iterations = 1});
    EXPECT_EQ(result.summary.convergence->status, Status::iteration_limit) << method;
    EXPECT_EQ(result.summary.warnings.size(), 1);
  }
}

// The second size is searched approximately. The rows' lengths differ, as leverages do.
TEST(Answers, TheSearchFindsTheStrongestProducts) {
  constexpr Index kCount = 20;
  const Job job({});
  for (const auto& [n, least_share] : {std::pair(500, 0.99999), {20000, 0.99}}) {
    Random random(3);
    MatrixF right = MatrixF::Zero(n, 16);
    for (Index i = 0; i < n; ++i) {
      right.row(i).segment(i % 4 * 4, 4) =
          (random.normal_matrix(1, 4).normalized() * (1 + random.uniform())).cast<float>();
    }
    const MatrixF left = -3 * right;
    const Graph kept = strongest_products(left, right, kCount, 0);
    double found = 0;
    double best = 0;
    for (Index i = 0; i < n; i += n / 50) {
      VectorF products = right * left.row(i).transpose();
      for (Graph::InnerIterator edge(kept, i); edge; ++edge) {
        EXPECT_NEAR(edge.value(), products[edge.index()], 1e-4);
        found += std::abs(edge.value());
      }
      products = products.cwiseAbs();
      std::sort(products.begin(), products.end());
      best += products.tail(kCount).sum();
    }
    EXPECT_GT(found, least_share * best) << n;
  }
}

TEST(Answers, TheStrongestWeightsAreThoseThatSortingFinds) {
  MatrixF weights = Random(7).normal_matrix(150, 150).cast<float>();
  weights.row(1) = weights.row(1).array().round();
  weights.row(2).setConstant(-3);
  weights.row(3).setZero();
  for (const Index count : {1, 17, 150}) {
    const MatrixF kept = strongest_weights(150, count, [&](Index first, MatrixF& block) {
      block = weights.middleRows(first, block.rows());
    });
    for (Index i = 0; i < 150; ++i) {
      VectorF sizes = weights.row(i).cwiseAbs();
      std::sort(sizes.begin(), sizes.end());
      EXPECT_NEAR(kept.row(i).dot(weights.row(i)), sizes.tail(count).squaredNorm(), 1e-3) << i;
    }
  }
}

}  // namespace
}  // namespace lnrsi::testing

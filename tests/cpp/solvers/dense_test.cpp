#include "solvers/dense.hpp"

#include <tuple>

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "hard_inputs.hpp"
#include "lnrsi/representation.hpp"
#include "subspaces.hpp"

namespace lnrsi::testing {
namespace {

constexpr std::array kBothSolvers{Solver::admm, Solver::ladmap};
constexpr std::array kBothLowRanks{LowRank::nuclear, LowRank::frobenius};

/// A small noisy problem with its own W and S, so that the test knows the whole objective.
struct StatedProblem {
  Matrix points;
  LnrsiOptions options;

  StatedProblem(LowRank low_rank, Loss loss) {
    Random random(1);
    points = subspace_sample({2, 2, 1}, {9, 8, 4}, 6, 0.2, random).points;
    const Matrix cosines = points * points.transpose();
    options = {.low_rank = low_rank,
               .loss = loss,
               .locality = 0.3,
               .fit = loss == Loss::l21 ? 0.8 : 5,
               .distances = (1.2 - cosines.array().abs()).abs().matrix(),
               .signs = cosines.cwiseSign(),
               .tolerance = 1e-7,
               .max_iterations = 50000};
  }

  [[nodiscard]] double objective(const Matrix& c) const {
    const Vector lengths = (points - c * points).rowwise().norm();
    double sum = options.locality * options.distances->cwiseProduct(c.cwiseAbs()).sum();
    sum += options.low_rank == LowRank::nuclear ? thin_svd(c).values.sum() : c.squaredNorm() / 2;
    if (options.loss == Loss::squared) sum += options.fit / 2 * lengths.squaredNorm();
    if (options.loss == Loss::l21) sum += options.fit * lengths.sum();
    return sum;
  }

  /// The conditions that are necessary and sufficient for this convex problem.
  void expect_optimal(const LnrsiResult& result) const {
    constexpr double kSlack = 1e-4;
    const Matrix& c = result.coefficients;
    const Matrix z = c.cwiseProduct(*options.signs);
    const Matrix residual = points - c * points;
    const Matrix pull = result.subgradient - result.multiplier * points.transpose();
    const Matrix slope = pull.cwiseProduct(*options.signs) + options.locality * *options.distances;
    EXPECT_GE(z.minCoeff(), 0);
    EXPECT_GT(slope.minCoeff(), -kSlack);
    EXPECT_LT(slope.cwiseProduct(z).cwiseAbs().maxCoeff(), kSlack);
    EXPECT_LT((result.residual - residual).norm(), 1e-12);

    if (options.low_rank == LowRank::nuclear) {
      EXPECT_LT(thin_svd(result.subgradient).values[0], 1 + kSlack);
      EXPECT_NEAR(result.subgradient.cwiseProduct(c).sum(), thin_svd(c).values.sum(), kSlack);
    } else {
      EXPECT_EQ(result.subgradient, c);
    }
    if (options.loss == Loss::exact) {
      EXPECT_LT(residual.norm(), kSlack);
    } else if (options.loss == Loss::squared) {
      EXPECT_LT((result.multiplier - options.fit * residual).norm(), kSlack);
    } else {
      EXPECT_GT(residual.norm(), 0.1);
      EXPECT_LT(result.multiplier.rowwise().norm().maxCoeff(), options.fit + kSlack);
      EXPECT_NEAR(result.multiplier.cwiseProduct(residual).sum(),
                  options.fit * residual.rowwise().norm().sum(), kSlack);
    }
  }
};

class EachObjective : public ::testing::TestWithParam<std::tuple<LowRank, Loss>> {};

TEST_P(EachObjective, BothSolversReachOneOptimum) {
  StatedProblem problem(std::get<0>(GetParam()), std::get<1>(GetParam()));
  std::vector<double> objectives;
  for (const Solver solver : kBothSolvers) {
    SCOPED_TRACE(name(solver));
    problem.options.solver = solver;
    const LnrsiResult result = solve_lnrsi(problem.points, problem.options);
    ASSERT_EQ(result.convergence.status, Status::converged);
    problem.expect_optimal(result);
    objectives.push_back(problem.objective(result.coefficients));
    EXPECT_NEAR(result.convergence.objective / objectives.back(), 1, 1e-5);
  }
  EXPECT_NEAR(objectives[0] / objectives[1], 1, 1e-5);
}

TEST_P(EachObjective, ZeroPointsGiveZeroCoefficients) {
  for (const Solver solver : kBothSolvers) {
    const LnrsiResult result = solve_lnrsi(
        Matrix(Matrix::Zero(4, 3)),
        {.low_rank = std::get<0>(GetParam()), .loss = std::get<1>(GetParam()), .solver = solver});
    EXPECT_EQ(result.convergence.status, Status::converged);
    EXPECT_EQ(result.coefficients.norm(), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Dense, EachObjective,
                         ::testing::Combine(::testing::ValuesIn(kBothLowRanks),
                                            ::testing::Values(Loss::exact, Loss::squared,
                                                              Loss::l21)));

TEST(Dense, IndependentSubspacesGiveABlockDiagonalOptimum) {
  for (int seed = 0; seed < 8; ++seed) {
    Random random(seed);
    std::vector<int> dimensions(2 + random.below(3));
    std::vector<int> sizes;
    for (int& dimension : dimensions) {
      dimension = 1 + random.below(3);
      sizes.push_back(dimension + 2 + random.below(7));
    }
    const Sample sample = subspace_sample(dimensions, sizes, 12 + random.below(8), 0, random);
    const Index n = sample.points.rows();
    // The theorem holds for any positive W, even one that knows nothing of the groups.
    const Matrix distances = random.normal_matrix(n, n).array().abs() + 0.1;
    for (const LowRank low_rank : kBothLowRanks) {
      const LnrsiResult result = solve_lnrsi(sample.points, {.low_rank = low_rank,
                                                             .loss = Loss::exact,
                                                             .solver = kBothSolvers[seed % 2],
                                                             .distances = distances,
                                                             .flip = seed % 4 < 2,
                                                             .max_iterations = 20000});
      ASSERT_EQ(result.convergence.status, Status::converged) << seed;
      EXPECT_LT(share_between_groups(result.coefficients, sample.labels), 1e-5) << seed;
      EXPECT_LT(result.residual.norm(), 1e-3) << seed;
    }
  }
}

// The three planes are orthogonal and each has Y^T Y = 10 I, so the projector is Y Y^T / 10.
TEST(Dense, WithoutLocalityTheExactOptimumIsTheProjector) {
  const Matrix points = planes();
  for (const LowRank low_rank : kBothLowRanks) {
    const LnrsiResult result = solve_lnrsi(points, {.low_rank = low_rank,
                                                    .loss = Loss::exact,
                                                    .locality = 0,
                                                    .flip = true,
                                                    .tolerance = 1e-8});
    EXPECT_LT((result.coefficients - points * points.transpose() / 10).norm(), 1e-6);
  }
}

TEST(Dense, ReportsAnIterationLimit) {
  for (const Solver solver : kBothSolvers) {
    const Convergence ending =
        solve_lnrsi(planes(), {.solver = solver, .tolerance = 1e-12, .max_iterations = 2})
            .convergence;
    EXPECT_EQ(ending.status, Status::iteration_limit);
    EXPECT_EQ(ending.iterations, 2);
    EXPECT_GT(ending.primal_residual, 1e-12);
  }
}

TEST(Dense, RefusesBadOptions) {
  const Matrix points = planes();
  const Matrix ones = Matrix::Ones(60, 60);
  for (const LnrsiOptions& options : std::vector<LnrsiOptions>{{.locality = -1},
                                                               {.fit = 0},
                                                               {.distances = Matrix::Ones(60, 59)},
                                                               {.distances = -ones},
                                                               {.signs = 2 * ones},
                                                               {.signs = ones, .flip = true},
                                                               {.execution = {.memory = 10000}}}) {
    EXPECT_THROW((void)solve_lnrsi(points, options), InputError);
  }
}

DenseProblem<float> float_problem(LowRank low_rank) {
  Random random(2);
  const Svd<double> svd = thin_svd(subspace_sample({3, 3}, {30, 23}, 11, 0.1, random).points);
  const MatrixF basis = svd.left.cast<float>();
  return {basis,    svd.values,    locality_cost(basis, svd.values, 20, 0.1),
          low_rank, Loss::squared, 20};
}

TEST(Dense, PlannedStepsMatchThePlainIteration) {
  const DenseProblem<float> problem = float_problem(LowRank::frobenius);
  const MatrixF& basis = problem.basis;
  const Eigen::ArrayXf gains = (problem.fit * problem.singular.cwiseAbs2()).cast<float>();
  const VectorF damping = gains / (gains + 11);
  MatrixF z = MatrixF::Zero(53, 53);
  MatrixF dual = z;
  for (int step = 0; step < 7; ++step) {
    MatrixF free = (z - dual) * 10 / 11;
    free += (basis - free * basis) * damping.asDiagonal() * basis.transpose();
    dual += 1.6F * free - 0.6F * z;
    z = (dual - problem.cost / 10).cwiseMax(0);
    dual -= z;
  }

  const DenseSolution<float> solution = solve_dense(problem, {.penalty = 10, .iterations = 7});

  EXPECT_EQ(solution.convergence.status, Status::planned_stop);
  EXPECT_EQ(solution.convergence.iterations, 7);
  EXPECT_LT((solution.coefficients - z).norm(), 1e-5 * z.norm());
}

TEST(Dense, AWarmStartAtTheOptimumStaysThere) {
  const Job job({.threads = 1});
  for (const LowRank low_rank : kBothLowRanks) {
    const DenseProblem<float> problem = float_problem(low_rank);
    const auto optimum = solve_dense(problem, {.iterations = 5000, .tolerance = 1e-4});
    ASSERT_EQ(optimum.convergence.status, Status::converged);
    const auto distance = [&](const DenseSolution<float>& start) {
      const auto solution = solve_dense(problem, {.penalty = 5, .iterations = 3}, start);
      return (solution.coefficients - optimum.coefficients).norm() / optimum.coefficients.norm();
    };
    EXPECT_LT(distance(optimum), 2e-3);
    EXPECT_GT(distance({}), 2e-2);
  }
}

TEST(Dense, ThreadsDoNotChangeTheAnswer) {
  const DenseProblem<float> problem = float_problem(LowRank::frobenius);
  const auto with_threads = [&](int threads) {
    const Job job({.threads = threads});
    return solve_dense(problem, {.iterations = 200, .tolerance = 1e-3}).coefficients;
  };
  EXPECT_EQ(with_threads(1), with_threads(7));
}

}  // namespace
}  // namespace lnrsi::testing

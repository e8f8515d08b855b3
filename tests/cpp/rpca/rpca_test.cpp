#include "lnrsi/rpca.hpp"

#include <array>
#include <cmath>

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace lnrsi {
namespace {

Matrix smooth_rank_one() {
  const Vector steps = Vector::LinSpaced(20, 0, 0.95);
  return times_transposed(Matrix(1 + steps.array()), Matrix(2 - steps.array()));
}

Matrix spiked_rank_one() {
  Matrix spiked = smooth_rank_one();
  spiked(2, 5) += 10;
  spiked(11, 17) -= 10;
  spiked(16, 3) += 10;
  return spiked;
}

Matrix random_low_rank(Index rows, Index cols, Index rank, Random& random) {
  const Matrix left = random.normal_matrix(rows, rank);
  return times(left, random.normal_matrix(rank, cols));
}

double relative_error(const Matrix& found, const Matrix& truth) {
  return Matrix(found - truth).stableNorm() / truth.stableNorm();
}

TEST(Rpca, SeparatesSpikesInAnyUnit) {
  for (const double unit : {1e-200, 1e-6, 1.0, 1e6, 1e200}) {
    const Matrix data = unit * spiked_rank_one();
    const RpcaResult result = robust_pca(data);
    EXPECT_EQ(result.summary.convergence->status, Status::converged);
    EXPECT_LT(relative_error(result.low_rank, unit * smooth_rank_one()), 1e-6);
    EXPECT_LT(relative_error(result.sparse, data - unit * smooth_rank_one()), 1e-6);
    EXPECT_EQ((result.sparse.array() != 0).count(), 3);
    EXPECT_EQ(result.model.components.rows(), 1);
    const double optimum = smooth_rank_one().norm() + 30 / std::sqrt(20.0);
    EXPECT_NEAR(result.summary.convergence->objective / unit, optimum, 1e-5);
  }
}

TEST(Rpca, RecoveryDoesNotDependOnTheErrorsSizeOrTheThreads) {
  Random random(1);
  const Matrix truth = random_low_rank(400, 90, 4, random);
  for (const double size : {1.0, 1e12}) {
    Matrix data = truth;
    for (const Index i : random.sample(data.size(), 1800)) data(i) += size * random.normal();
    const RpcaResult result = robust_pca(data, {.execution = {.threads = 1}});
    EXPECT_LT(relative_error(result.low_rank, truth), 1e-6);
    EXPECT_EQ(result.model.components.rows(), 4);
    EXPECT_TRUE(robust_pca(data, {.execution = {.threads = 7}}).low_rank == result.low_rank);
  }
}

TEST(Rpca, FillsInMissingEntries) {
  Matrix data = spiked_rank_one();
  data(0, 1) = data(7, 7) = data(19, 4) = NAN;
  const RpcaResult result = robust_pca(data);
  EXPECT_LT(relative_error(result.low_rank, smooth_rank_one()), 1e-6);
  EXPECT_EQ(result.sparse(7, 7), 0);
  EXPECT_TRUE(result.summary.warnings.empty());
  data.row(3).setConstant(NAN);
  EXPECT_EQ(robust_pca(data).summary.warnings.size(), 1);
}

TEST(Rpca, TallAndWideFitInASmallMultipleOfTheInput) {
  Matrix tall(100'000, 5);
  for (Index i = 0; i < tall.size(); ++i) tall.data()[i] = (1 + i / 5 % 7) * (1 + i % 5);
  const RpcaOptions options{.execution = {.memory = 6 * sizeof(double) * tall.size()}};
  EXPECT_LT(relative_error(robust_pca(tall, options).low_rank, tall), 1e-6);
  EXPECT_LT(relative_error(robust_pca(tall.transpose(), options).low_rank, tall.transpose()), 1e-6);
  EXPECT_THROW((void)robust_pca(tall, {.execution = {.memory = 1000}}), InputError);
}

TEST(Rpca, RowNormFindsExactlyTheCorruptedPoints) {
  Random random(2);
  for (const Index cols : {30, 200}) {
    const Matrix truth = random_low_rank(100, cols, 3, random);
    Matrix data = truth;
    data.topRows(10) += 3 * random.normal_matrix(10, cols);
    const RpcaResult result = robust_pca(data, {.norm = ErrorNorm::l21});
    EXPECT_EQ(result.model.components.rows(), 3);
    EXPECT_GT(result.sparse.topRows(10).rowwise().norm().minCoeff(), 1);
    EXPECT_EQ(result.sparse.bottomRows(90).norm(), 0);
    EXPECT_LT(relative_error(result.low_rank.bottomRows(90), truth.bottomRows(90)), 1e-6);
    EXPECT_EQ(robust_pca(truth, {.norm = ErrorNorm::l21}).sparse.norm(), 0);
  }
}

TEST(Rpca, ExtremeWeightsPutEverythingInOnePart) {
  const Matrix data = spiked_rank_one();
  for (const ErrorNorm norm : {ErrorNorm::l1, ErrorNorm::l21}) {
    const RpcaResult sparse = robust_pca(data, {.norm = norm, .weight = 1e-300});
    EXPECT_LT(relative_error(sparse.sparse, data), 1e-6);
    EXPECT_EQ(robust_transform(sparse.model, data).cols(), 0);
    const RpcaResult whole = robust_pca(data, {.norm = norm, .weight = 1e300});
    EXPECT_LT(relative_error(whole.low_rank, data), 1e-6);
  }
}

TEST(Rpca, DegenerateInputsConverge) {
  for (const ErrorNorm norm : {ErrorNorm::l1, ErrorNorm::l21}) {
    for (const Matrix& data : {Matrix(Matrix::Zero(30, 25)), Matrix{{3}}, Matrix{{1, 2, 3}},
                               Matrix(Matrix::Identity(30, 30))}) {
      const RpcaResult result = robust_pca(data, {.norm = norm});
      EXPECT_EQ(result.summary.convergence->status, Status::converged);
      EXPECT_LT((result.low_rank + result.sparse - data).norm(), 1e-5);
    }
  }
}

TEST(Rpca, RankIsCapped) {
  Random random(3);
  const Matrix truth = random_low_rank(80, 30, 2, random);
  const Matrix noisy = truth + 0.01 * random.normal_matrix(80, 30);
  const RpcaResult result = robust_pca(noisy, {.rank = 2});
  EXPECT_EQ(result.summary.convergence->status, Status::converged);
  EXPECT_EQ(result.model.components.rows(), 2);
  EXPECT_LT(relative_error(result.low_rank, truth), 0.01);
}

/// A low-rank signal with a root mean square of 1, with noise, and with spikes in 5% of its
/// entries.
struct NoisyProblem {
  NoisyProblem(Index rows, Index cols, Index rank, double deviation, Random& random)
      : truth(random_low_rank(rows, cols, rank, random) / std::sqrt(rank)),
        noisy(truth + deviation * random.normal_matrix(rows, cols)),
        data(noisy) {
    for (const Index i : random.sample(data.size(), data.size() / 20)) {
      data(i) += (random.uniform() < 0.5 ? -1 : 1) * (2 + 8 * random.uniform());
    }
  }

  Matrix truth;
  Matrix noisy;
  Matrix data;
};

TEST(Rpca, WithNoiseFindsTheRankAndTheSpikesAndNearlyMatchesPcaOfSpikelessData) {
  Random random(5);
  for (const auto& [rows, cols, rank] : {std::array{120, 50, 6}, {30, 400, 2}, {400, 30, 1}}) {
    for (const double deviation : {0.01, 0.1}) {
      const auto [truth, noisy, data] = NoisyProblem(rows, cols, rank, deviation, random);
      const RpcaResult result = robust_pca(data, {.execution = {.threads = 1}});
      const Matrix components = thin_svd(noisy).right.topRows(rank);
      const Matrix best = times(times_transposed(noisy, components), components);
      EXPECT_EQ(result.model.components.rows(), rank);
      EXPECT_LT(relative_error(result.low_rank, truth), 1.2 * relative_error(best, truth));
      EXPECT_LT(((result.sparse.array() != 0) != (data.array() != noisy.array())).count(), 12);
      EXPECT_LT(relative_error(result.low_rank + result.sparse + result.noise, data), 1e-12);
      EXPECT_TRUE(result.summary.warnings.empty());
      EXPECT_TRUE(robust_pca(data, {.execution = {.threads = 3}}).low_rank == result.low_rank);
    }
  }
}

TEST(Rpca, ASampleOfALongMatrixServesForAllOfIt) {
  Random random(6);
  for (const double deviation : {0.0, 0.05}) {
    const auto [truth, noisy, data] = NoisyProblem(16'000, 40, 2, deviation, random);
    const double most = std::max(
        1e-6, 1.3 * deviation * std::sqrt(2.0 / 40) * std::sqrt(truth.size()) / truth.norm());
    EXPECT_LT(relative_error(robust_pca(data.transpose()).low_rank.transpose(), truth), most);
  }
}

TEST(Rpca, ColumnsInOtherUnitsGiveTheSameSplit) {
  Random random(7);
  for (const double deviation : {0.0, 0.05}) {
    const Matrix data = NoisyProblem(150, 30, 2, deviation, random).data;
    const Vector units = (4 * random.normal_matrix(30, 1)).array().exp();
    const RpcaResult plain = robust_pca(data);
    const RpcaResult mixed = robust_pca(Matrix(data * units.asDiagonal()));
    EXPECT_LT(relative_error(mixed.low_rank * units.cwiseInverse().asDiagonal(), plain.low_rank),
              1e-9);
    EXPECT_TRUE(((mixed.sparse.array() != 0) == (plain.sparse.array() != 0)).all());
  }
}

TEST(Rpca, AWideTableMayHaveSeveralUnitsToo) {
  Random random(11);
  const auto [truth, noisy, data] = NoisyProblem(50, 200, 2, 0.05, random);
  const Vector units = (1.5 * random.normal_matrix(200, 1)).array().max(-2.5).min(2.5).exp();
  const RpcaResult result = robust_pca(Matrix(data * units.asDiagonal()));
  EXPECT_LT(((result.sparse.array() != 0) != (data.array() != noisy.array())).count(), 50);
}

// As a video's black bars and a table's unused columns are.
TEST(Rpca, RowsAndColumnsOfZerosDoNotHideTheNoise) {
  Random random(12);
  const auto [truth, noisy, data] = NoisyProblem(30, 100, 2, 0.05, random);
  const double most = 1.2 * relative_error(robust_pca(data).low_rank, truth);
  for (const auto& [rows, cols] : {std::pair{30, 400}, {90, 100}}) {
    Matrix padded = Matrix::Zero(rows, cols);
    padded.topLeftCorner(30, 100) = data;
    const RpcaResult result = robust_pca(padded);
    EXPECT_EQ(result.model.components.rows(), 2);
    EXPECT_LT(relative_error(result.low_rank.topLeftCorner(30, 100), truth), most);
    EXPECT_LT((result.sparse.array() != 0).count(), 165);
  }
}

TEST(Rpca, ABlockOfErrorsIsNoNoiseThoughNothingElseVaries) {
  const Matrix truth = Matrix::Constant(60, 60, 5);
  Matrix data = truth;
  data.topLeftCorner(5, 5) += 20 * Random(13).normal_matrix(5, 5);
  EXPECT_LT(relative_error(robust_pca(data).low_rank, truth), 1e-6);
}

TEST(Rpca, AGivenNoiseIsUsedAndZeroGivesTheExactSplit) {
  Random random(8);
  const Matrix data = NoisyProblem(80, 30, 2, 0.05, random).data;
  const RpcaResult exact = robust_pca(data, {.noise = 0});
  EXPECT_LT(relative_error(exact.low_rank + exact.sparse, data), 1e-6);
  EXPECT_TRUE(exact.noise.isZero(0));
  for (const double noise : {0.02, 0.2}) {
    const RpcaResult result = robust_pca(data, {.noise = noise});
    EXPECT_LE(result.noise.cwiseAbs().maxCoeff(), 4 * noise * (1 + 1e-9));
    EXPECT_GT((result.sparse.array() == 0).select(9, result.sparse).cwiseAbs().minCoeff(),
              4 * noise);
  }
  EXPECT_THROW((void)robust_pca(data, {.noise = -1}), InputError);
}

TEST(Rpca, RowNormFindsCorruptedPointsAmongNoise) {
  Random random(9);
  for (const Index cols : {30, 200}) {
    Matrix data = NoisyProblem(100, cols, 3, 0.05, random).noisy;
    data.topRows(10) += random.normal_matrix(10, cols);
    const RpcaResult result = robust_pca(data, {.norm = ErrorNorm::l21});
    EXPECT_EQ(result.model.components.rows(), 3);
    EXPECT_GT(result.sparse.topRows(10).rowwise().norm().minCoeff(), 1);
    EXPECT_EQ(result.sparse.bottomRows(90).norm(), 0);
  }
}

TEST(Rpca, WarnsOfAPartThatIsAllZero) {
  EXPECT_EQ(robust_pca(spiked_rank_one(), {.weight = 1.5}).summary.warnings.size(), 1);
  EXPECT_EQ(robust_pca(spiked_rank_one(), {.weight = 0.01}).summary.warnings.size(), 1);
  EXPECT_EQ(robust_pca(spiked_rank_one(), {.weight = 0.2}).summary.warnings.size(), 0);
  EXPECT_EQ(robust_pca(smooth_rank_one()).summary.warnings.size(), 0);
  EXPECT_EQ(robust_pca(Random(0).normal_matrix(40, 30)).summary.warnings.size(), 1);
}

TEST(RobustSplit, TakesNewRowsApartAndScoresTheOddOnesLowest) {
  Random random(10);
  for (const double deviation : {0.0, 0.05}) {
    const auto [truth, noisy, data] = NoisyProblem(220, 60, 3, deviation, random);
    const RpcaModel model = robust_pca(data.topRows(200)).model;
    const RpcaSplit parts = robust_split(model, data.bottomRows(20));
    EXPECT_LT(relative_error(parts.low_rank, truth.bottomRows(20)), 1e-6 + deviation / 2);
    EXPECT_LT(relative_error(parts.sparse, (data - noisy).bottomRows(20)), 1e-6 + deviation / 3);

    Matrix rows = noisy.bottomRows(20);
    rows(0, 7) += 5;
    rows.row(1) = random.normal_matrix(1, 60);
    rows.row(2) = 100 * truth.row(0);
    rows(3, 0) = NAN;
    const Vector scores = robust_scores(model, rows);
    EXPECT_LT(scores.head(3).maxCoeff(), -5);
    EXPECT_GT(scores.tail(17).minCoeff(), -1.5);
  }
}

TEST(Rpca, SaysWhenItDidNotConverge) {
  const Matrix data = spiked_rank_one();
  const Summary summary = robust_pca(data, {.tolerance = 1e-12, .max_iterations = 2}).summary;
  EXPECT_EQ(summary.convergence->status, Status::iteration_limit);
  EXPECT_EQ(summary.convergence->iterations, 2);
  EXPECT_GT(summary.convergence->primal_residual, 1e-12);
  EXPECT_EQ(summary.warnings.size(), 1);
}

TEST(Rpca, RefusesBadInput) {
  Matrix data = spiked_rank_one();
  EXPECT_THROW((void)robust_pca(data, {.rank = 25}), InputError);
  EXPECT_THROW((void)robust_pca(data, {.weight = 0}), InputError);
  EXPECT_THROW((void)robust_transform(robust_pca(data).model, data.leftCols(19)), InputError);
  data(1, 1) = INFINITY;
  EXPECT_THROW((void)robust_pca(data), InputError);
  data.setConstant(NAN);
  EXPECT_THROW((void)robust_pca(data), InputError);
}

TEST(RobustTransform, IgnoresASpikeAndAGapInANewRow) {
  const RpcaModel model = robust_pca(spiked_rank_one()).model;
  for (const double factor : {1.5, 1e6}) {
    const Matrix clean = factor * smooth_rank_one().topRows(1);
    Matrix row = clean;
    row(0, 4) += 10 * factor;
    row(0, 9) = NAN;
    EXPECT_LT(relative_error(times(robust_transform(model, row), model.components), clean), 1e-6);
  }
}

TEST(RobustTransform, ReproducesAFitOfHighRank) {
  const Matrix data = Random(4).normal_matrix(30, 20);
  const RpcaResult result = robust_pca(data, {.noise = 0});
  const Matrix rows = times(robust_transform(result.model, data), result.model.components);
  EXPECT_LT(relative_error(rows, result.low_rank), 0.01);
}

}  // namespace
}  // namespace lnrsi

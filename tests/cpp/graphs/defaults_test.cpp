#include <gtest/gtest.h>

#include "base/job.hpp"
#include "cuts/spectral/components.hpp"
#include "graphs/run_method.hpp"
#include "hard_inputs.hpp"
#include "lnrsi/cluster.hpp"
#include "subspaces.hpp"

namespace lnrsi::testing {
namespace {

struct Variant {
  std::string name;
  std::string method;
  Parameters parameters;
};

std::ostream& operator<<(std::ostream& out, const Variant& variant) { return out << variant.name; }

std::vector<Variant> method_variants() {
  std::vector<Variant> variants{{"admm", "lnrsi", {.solver = Solver::admm}},
                                {"ladmap", "lnrsi", {.solver = Solver::ladmap}},
                                {"nuclear", "lnrsi", {.low_rank = LowRank::nuclear}},
                                {"exact", "lnrsi", {.loss = Loss::exact}},
                                {"l21", "lnrsi", {.loss = Loss::l21}}};
  for (const char* method : {"rsi", "sim", "lrr", "lsr", "ssc", "omp", "knn", "lle", "eigenmaps"}) {
    variants.push_back({method, method});
  }
  return variants;
}

class EachMethod : public ::testing::TestWithParam<Variant> {
 protected:
  static MethodRun run(const Points& points, int k) {
    return {GetParam().method, points, k, GetParam().parameters};
  }
};

TEST_P(EachMethod, SeparatesNoisyIndependentSubspaces) {
  Random random(3);
  const Sample sample = subspace_sample(std::vector(5, 4), std::vector(5, 40), 100, 0.05, random);
  const MethodRun result = run(sample.points, 5);
  EXPECT_LE(result.error(sample.labels), 0.02);
  EXPECT_EQ(result.summary.warnings, std::vector<std::string>());
}

TEST_P(EachMethod, SeparatesThePlanesInAnyUnit) {
  for (const double unit : {1e-200, 1.0, 1e200}) {
    EXPECT_EQ(run(Matrix(unit * planes()), 3).labels(), block_labels(3, 20)) << unit;
  }
}

TEST_P(EachMethod, PutsOppositePointsTogether) {
  const Matrix points{{1, 0}, {-3, 0}, {2, 0}, {0, 1}, {0, -3}, {0, 2}};
  EXPECT_EQ(run(points, 2).labels(), block_labels(2, 3));
}

TEST_P(EachMethod, AZeroRowHarmsNoOtherPoint) {
  Matrix points = Matrix::Zero(61, 6);
  points.topRows(60) = planes();
  const MethodRun result = run(points, 3);
  EXPECT_TRUE(result.coefficients().allFinite());
  Labels labels = result.labels();
  labels.pop_back();
  EXPECT_EQ(labels, block_labels(3, 20));
}

TEST_P(EachMethod, TakesTwoPoints) {
  for (const Matrix& points : {Matrix{{1}, {2}}, Matrix{{1, 0}, {0, 1}}, Matrix{{0, 0}, {1, 1}}}) {
    const Matrix affinity = run(points, 1).affinity();
    EXPECT_TRUE(affinity.allFinite());
    EXPECT_EQ(affinity, affinity.transpose());
  }
}

TEST_P(EachMethod, TheAffineOptionSeparatesParallelLines) {
  Matrix points(40, 2);
  for (Index i = 0; i < 40; ++i) points.row(i) << static_cast<double>(i % 20) / 20, i < 20 ? 1 : 2;
  Parameters parameters = GetParam().parameters;
  parameters.affine = true;
  EXPECT_EQ(MethodRun(GetParam().method, points, 2, parameters).labels(), block_labels(2, 20));
}

TEST_P(EachMethod, ThreadsDoNotChangeTheGraph) {
  Random random(4);
  const Sample sample = subspace_sample({3, 3}, {60, 60}, 12, 0.05, random);
  const auto with_threads = [&](int threads) {
    const Job job({.threads = threads});
    return run(sample.points, 2).affinity();
  };
  EXPECT_TRUE(with_threads(1) == with_threads(3));
}

TEST_P(EachMethod, RefusesAnotherMethodsOption) {
  Parameters parameters = GetParam().parameters;
  parameters.l1_ratio = 1;
  parameters.zero_diagonal = true;
  const ClusterOptions options{.k = 3, .method = GetParam().method, .parameters = parameters};
  EXPECT_THROW((void)cluster(planes(), options), InputError);
}

INSTANTIATE_TEST_SUITE_P(Defaults, EachMethod, ::testing::ValuesIn(method_variants()),
                         ::testing::PrintToStringParamName());

TEST(Defaults, EitherSolverIsBlockDiagonalOnNoiselessSubspaces) {
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    std::vector<int> dimensions(2 + random.below(4));
    std::vector<int> sizes;
    Index features = seed % 3 * 10;
    for (int& dimension : dimensions) {
      dimension = 1 + random.below(5);
      features += dimension;
      sizes.push_back(3 * dimension + 4 + random.below(15));
    }
    const Sample sample = subspace_sample(dimensions, sizes, features, 0, random);
    for (const Solver solver : {Solver::admm, Solver::ladmap}) {
      const MethodRun result("lnrsi", sample.points, std::ssize(sizes), {.solver = solver});
      EXPECT_EQ(result.error(sample.labels), 0) << seed;
      EXPECT_LT(share_between_groups(result.affinity(), sample.labels), 0.01) << seed;
    }
  }
}

TEST(Defaults, TheNuclearFormHoldsWhereTheSpectrumIsFlat) {
  Random random(9);
  // Subspaces that fill the space, and a few that are buried in noise.
  for (const auto& [groups, size, noise] : {std::tuple{16, 16, 0.02}, {3, 60, 1.2}}) {
    const Sample sample =
        subspace_sample(std::vector(groups, 4), std::vector(groups, size), 50, noise, random);
    const MethodRun result("lnrsi", sample.points, groups, {.low_rank = LowRank::nuclear});
    EXPECT_LT(result.error(sample.labels), 0.05) << groups;
  }
}

TEST(Defaults, SparseCodesDoNotSplitALine) {
  Random random(8);
  const Sample sample = subspace_sample({1, 1, 1}, {90, 70, 80}, 5, 0, random);
  for (const char* method : {"ssc", "omp"}) {
    EXPECT_EQ(connected_components(MethodRun(method, sample.points, 3).graphs.affinity).count, 3);
  }
}

TEST(Defaults, LocalGraphsSeparateConcentricCircles) {
  Matrix points(200, 2);
  for (Index i = 0; i < 200; ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / 100;
    points.row(i) << std::cos(angle), std::sin(angle);
    if (i >= 100) points.row(i) *= 2;
  }
  for (const char* method : {"knn", "lle", "eigenmaps"}) {
    EXPECT_EQ(MethodRun(method, points, 2).labels(), block_labels(2, 100)) << method;
  }
}

TEST(Defaults, DenseMethodsRefuseWhatMemoryCannotHold) {
  const Matrix points = Random(0).normal_matrix(60000, 3);
  const Job job({.memory = std::size_t{1} << 30U});
  for (const Variant& variant : method_variants()) {
    if (variant.method == "ssc") break;  // The sparse methods come last.
    Parameters whole = variant.parameters;
    if (variant.method != "lnrsi") whole.neighbours = 59999;  // By default they keep few weights.
    try {
      const MethodRun result(variant.method, points, 2, whole);
      ADD_FAILURE() << variant.name << " ran";
    } catch (const InputError& error) {
      const std::string message = error.what();
      EXPECT_NE(message.find(" GB"), std::string::npos) << message;
      EXPECT_NE(message.find(variant.method == "lnrsi" ? "auto" : "lnrsi"), std::string::npos);
    }
  }
}

TEST(Defaults, AnUnknownMethodIsRefused) { EXPECT_THROW((void)find_method("pca"), InputError); }

}  // namespace
}  // namespace lnrsi::testing

#include <algorithm>
#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "base/job.hpp"
#include "cuts/spectral/spectral.hpp"
#include "graphs.hpp"
#include "hard_inputs.hpp"
#include "linalg/decompositions.hpp"

namespace lnrsi {
namespace {

using testing::block_labels;
using testing::GraphBuilder;

/// Checks values, residuals and orthogonality against LAPACK on the textbook matrix.
void expect_dense_answer(const Graph& graph, int count, double value_error = 2e-5) {
  const Matrix affinity = MatrixF(graph).cast<double>();
  const Vector scale = affinity.rowwise().sum().cwiseSqrt().cwiseInverse();
  const Matrix normalised = scale.asDiagonal() * affinity * scale.asDiagonal();
  const Vector expected = 1 - symmetric_eigen(normalised).values.head(count).array();

  const Spectrum spectrum = laplacian_spectrum(graph, count);

  ASSERT_EQ(spectrum.convergence.status, Status::converged);
  ASSERT_EQ(spectrum.values.size(), count);
  EXPECT_LT((spectrum.values - expected).cwiseAbs().maxCoeff(), value_error);
  const Matrix vectors = spectrum.vectors.cast<double>();
  const Matrix residuals = vectors - normalised * vectors - vectors * spectrum.values.asDiagonal();
  EXPECT_LT(residuals.colwise().norm().maxCoeff(), 1.1e-4);
  EXPECT_LT((vectors.transpose() * vectors - Matrix::Identity(count, count)).norm(), 1e-3);
}

TEST(Spectrum, CyclesHaveEachEigenvalueTwice) {
  for (const int n : {24, 100, 3000}) {
    const Spectrum spectrum = laplacian_spectrum(GraphBuilder().cycle(0, n).build(n), 5);
    for (int j = 0; j < 5; ++j) {
      const int waves = (j + 1) / 2;
      const double expected = 1 - std::cos(2 * std::numbers::pi * waves / n);
      EXPECT_NEAR(spectrum.values[j], expected, (n < 1000 ? 1e-4 : 0.05) * expected) << n;
    }
  }
}

TEST(Spectrum, AgreesWithLapackOnRepeatedEigenvalues) {
  expect_dense_answer(GraphBuilder().clique(0, 100).build(100), 6);
  GraphBuilder rings;
  GraphBuilder star;
  for (int copy = 0; copy < 8; ++copy) rings.cycle(30 * copy, 30);
  for (int leaf = 1; leaf < 120; ++leaf) star.edge(0, leaf);
  expect_dense_answer(rings.build(240), 12);
  expect_dense_answer(rings.build(240), 30);
  expect_dense_answer(star.build(120), 4);
}

TEST(Spectrum, AgreesWithLapackOnNearlyDisconnectedGraphs) {
  Random random(1);
  for (const float bridge : {0.0F, 1e-30F, 1e-7F, 1e-3F, 1.0F}) {
    const Graph graph = GraphBuilder().communities(12, 25, bridge, random).build(300);
    for (const int count : {3, 13, 45, 100}) expect_dense_answer(graph, count);
  }
}

TEST(Spectrum, AgreesWithLapackWhenDegreesSpanManyOrders) {
  Random random(2);
  const Graph graph = GraphBuilder().communities(4, 50, 0.1, random).build(200);
  VectorF scale(200);
  for (float& value : scale) value = std::pow(10.0, -8 * random.uniform());
  expect_dense_answer(scale.asDiagonal() * graph * scale.asDiagonal(), 6);
  expect_dense_answer(graph * 1e30F, 6);
}

// A wide kernel has a few small eigenvalues and a crowd near 1, which a filter lifts far less.
TEST(Spectrum, AgreesWithLapackWhenWantedValuesLieFarApart) {
  constexpr int kCount = 206;
  Random random(261);
  for (int draw = 0; draw < 5; ++draw) random.uniform();
  const Matrix points = random.normal_matrix(kCount, 2);
  GraphBuilder kernel;
  for (int i = 0; i < kCount; ++i) {
    for (int j = 0; j < i; ++j) {
      kernel.edge(i, j, std::exp(-(points.row(i) - points.row(j)).squaredNorm()));
    }
  }
  // In a crowd, a value is only sure to be as accurate as its residual.
  expect_dense_answer(kernel.build(kCount), 35, SpectrumOptions().tolerance);
}

TEST(Spectrum, ResolvesTheTinyGapOfALongPath) {
  for (const int n : {2000, 50000}) {
    const Spectrum spectrum = laplacian_spectrum(GraphBuilder().path(0, n).build(n), 3);
    const double expected = 1 - std::cos(std::numbers::pi / (n - 1));
    EXPECT_EQ(spectrum.convergence.status, Status::converged);
    EXPECT_NEAR(spectrum.values[1] / expected, 1, 0.2);
    const Labels halves = cut_spectrum(spectrum, 2, 0);
    EXPECT_TRUE(std::ranges::is_sorted(halves));
    EXPECT_NEAR(std::ranges::count(halves, 0), 0.5 * n, 0.05 * n);
  }
}

TEST(Spectrum, SaysWhenItMissedTheTolerance) {
  const Graph path = GraphBuilder().path(0, 200).build(200);
  const Convergence ending = laplacian_spectrum(path, 3, {.tolerance = 1e-14}).convergence;
  EXPECT_EQ(ending.status, Status::iteration_limit);
  EXPECT_GT(ending.primal_residual, 1e-14);
}

TEST(Spectrum, RoughValuesAreWithinAFewPerCent) {
  Random random(3);
  const Graph graph = GraphBuilder().communities(3, 700, 1, random).build(2100);
  const Vector exact = laplacian_spectrum(graph, 4).values;
  const Vector rough = laplacian_spectrum(graph, 4, {.accurate = 3}).values;
  EXPECT_NEAR(rough[2], exact[2], 1e-6);
  EXPECT_NEAR(rough[3] / exact[3], 1, 0.1);
}

TEST(Spectrum, DenseAndSparseAffinitiesAgree) {
  Random random(4);
  const Graph graph = GraphBuilder().communities(3, 40, 0.1, random).build(120);
  EXPECT_EQ(laplacian_spectrum(MatrixF(graph), 5).vectors, laplacian_spectrum(graph, 5).vectors);
}

TEST(Cut, ComponentsAreTheGroupsAndASurplusIsMerged) {
  const Graph graph = GraphBuilder().clique(0, 4).clique(4, 4).clique(8, 4).build(12);
  const Spectrum spectrum = laplacian_spectrum(graph, 4);
  EXPECT_EQ(spectrum.components, 3);
  EXPECT_EQ(spectrum.values[2], 0);
  EXPECT_EQ(cut_spectrum(spectrum, 3, 0), block_labels(3, 4));
  EXPECT_EQ(cut_spectrum(spectrum, 2, 0), (Labels{0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0}));
}

TEST(Cut, IsolatedPointsAreSetAside) {
  // Point 6 has only a loop and a stored zero; point 7 has nothing.
  const Graph graph =
      GraphBuilder().clique(0, 3).clique(3, 3).edge(2, 3, 0.1).edge(6, 6).edge(0, 6, 0).build(8);
  const Spectrum spectrum = laplacian_spectrum(graph, 8);
  EXPECT_EQ(spectrum.components, 1);
  EXPECT_EQ(spectrum.values.size(), 6);
  EXPECT_TRUE(spectrum.vectors.bottomRows(2).isZero(0));
  EXPECT_EQ(cut_spectrum(spectrum, 2, 0), (Labels{0, 0, 0, 1, 1, 1, kRejected, kRejected}));
  EXPECT_EQ(cut_spectrum(laplacian_spectrum(Graph(3, 3), 2), 2, 0), Labels(3, kRejected));
}

TEST(Cut, AsManyGroupsAsPointsGivesSingletons) {
  const Spectrum spectrum = laplacian_spectrum(GraphBuilder().path(0, 4).build(4), 5);
  EXPECT_EQ(cut_spectrum(spectrum, 4, 0), block_labels(4, 1));
  EXPECT_EQ(std::ranges::max(cut_spectrum(spectrum, 3, 0)), 2);
  EXPECT_EQ(cut_spectrum(spectrum, 1, 0), block_labels(1, 4));
}

TEST(Cut, FindsFortyCommunitiesAlikeOnAnyNumberOfThreads) {
  Random random(5);
  const Graph graph = GraphBuilder().communities(40, 150, 0.5, random).build(6000);
  MatrixF first;
  for (const int threads : {1, 2, 7}) {
    const Job job({.threads = threads});
    const Spectrum spectrum = laplacian_spectrum(graph, 40);
    if (threads == 1) first = spectrum.vectors;
    EXPECT_TRUE(spectrum.vectors == first);
    EXPECT_EQ(cut_spectrum(spectrum, 40, 0), block_labels(40, 150));
  }
}

}  // namespace
}  // namespace lnrsi

#include "lnrsi/cluster.hpp"

#include <limits>

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "hard_inputs.hpp"
#include "linalg/decompositions.hpp"
#include "lnrsi/score.hpp"
#include "lnrsi/stages.hpp"
#include "lnrsi/synth.hpp"

namespace lnrsi {
namespace {

using testing::block_labels;
using testing::planes;

bool warns(const Grouping& result, const std::string& part) {
  return std::ranges::any_of(result.summary.warnings, [&](const std::string& warning) {
    return warning.find(part) != std::string::npos;
  });
}

std::string refusal(const Points& points, const ClusterOptions& options) {
  try {
    (void)cluster(points, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

class EveryMethod : public ::testing::TestWithParam<std::string> {
 protected:
  static ClusterResult run(const Points& points, std::optional<int> k, bool outliers = false) {
    return cluster(points, {.k = k, .method = GetParam(), .outliers = outliers});
  }
};

INSTANTIATE_TEST_SUITE_P(Cluster, EveryMethod, ::testing::ValuesIn(method_names()),
                         [](const auto& info) { return info.param; });

TEST_P(EveryMethod, SeparatesPlanesAndLabelsNewPoints) {
  const ClusterResult result = run(planes(), 3);
  EXPECT_EQ(result.labels, block_labels(3, 20));
  EXPECT_TRUE(result.summary.warnings.empty());
  const Matrix fresh = planes(0.5);
  EXPECT_EQ(predict(result.model, fresh), block_labels(3, 20));
  EXPECT_EQ(predict(result.model, fresh.row(59)), Labels{2});
}

TEST_P(EveryMethod, CountsThePlanes) { EXPECT_EQ(run(planes(), std::nullopt).k, 3); }

TEST_P(EveryMethod, DuplicatesDoNotBecomeIslands) {
  const Matrix once = planes();
  Matrix repeated(720, 6);
  for (Index i = 0; i < 720; ++i) repeated.row(i) = once.row(i / 12);
  EXPECT_EQ(run(repeated, 3).labels, block_labels(3, 240));
}

TEST_P(EveryMethod, IdenticalPointsShareALabel) {
  Matrix points = Matrix::Zero(10, 2);
  points.col(0).head(5).setOnes();
  points.col(1).tail(5).setOnes();
  const ClusterResult result = run(points, 3);
  EXPECT_EQ(result.labels, block_labels(2, 5));
  EXPECT_TRUE(warns(result, "only 2 groups"));
  EXPECT_EQ(run(Matrix(Matrix::Ones(4, 3)), 2).labels, Labels(4, 0));
  EXPECT_EQ(run(Matrix(Matrix::Zero(4, 3)), std::nullopt).labels, Labels(4, 0));
}

TEST_P(EveryMethod, KRunsFromOneToN) {
  const Matrix points = Random(1).normal_matrix(5, 3);
  EXPECT_EQ(run(points, 1).labels, Labels(5, 0));
  EXPECT_EQ(run(points, 4).k, 4);
  EXPECT_EQ(run(points, 5).labels, (Labels{0, 1, 2, 3, 4}));
  EXPECT_EQ(run(points.topRows(1), 1).labels, Labels{0});
  EXPECT_THROW(run(points, 6), InputError);
}

TEST_P(EveryMethod, AZeroRowLeavesTheRestAlone) {
  Matrix points = Matrix::Zero(61, 6);
  points.topRows(60) = planes();
  ClusterResult result = run(points, 3);
  EXPECT_TRUE(result.outlier_scores.allFinite() && result.embedding.allFinite());
  EXPECT_GE(result.labels[60], 0);
  result.labels.pop_back();
  EXPECT_EQ(result.labels, block_labels(3, 20));
}

TEST_P(EveryMethod, OrderRotationAndScaleChangeNothing) {
  const Synthetic data = make_subspaces(
      {.points = 150, .k = 3, .dimension = 3, .features = 20, .damage = {.noise = 0.01}});
  Matrix rotation = Random(2).normal_matrix(20, 20);
  orthonormalise_rows(rotation);
  const Labels reversed(data.labels.rbegin(), data.labels.rend());
  for (const double scale : {1e-100, 1.0, 1e100}) {
    const Matrix moved = scale * data.points.colwise().reverse() * rotation;
    EXPECT_EQ(score(run(moved, 3).labels, reversed).error, 0) << scale;
  }
}

TEST(Cluster, AZeroRowIsIsolated) {
  Matrix points = Matrix::Zero(61, 6);
  points.topRows(60) = planes();
  EXPECT_TRUE(warns(cluster(points, {.k = 3}), "1 isolated point"));
  Labels expected = block_labels(3, 20);
  expected.push_back(kRejected);
  EXPECT_EQ(cluster(points, {.k = 3, .outliers = true}).labels, expected);
}

TEST(Cluster, OppositePointsShareASubspace) {
  const Matrix points{{1, 0}, {-3, 0}, {2, 0}, {0, 1}, {0, -3}, {0, 2}};
  EXPECT_EQ(cluster(points, {.k = 2}).labels, block_labels(2, 3));
}

TEST(Cluster, NoiselessLinesSurviveFloatRounding) {
  Random random(6);
  const Matrix directions = random.normal_matrix(4, 10);
  MatrixF points(4000, 10);
  for (Index i = 0; i < 4000; ++i) {
    points.row(i) = (random.normal() * directions.row(i / 1000)).cast<float>();
  }
  EXPECT_EQ(cluster(points, {.k = 4}).labels, block_labels(4, 1000));
  EXPECT_EQ(cluster(points).labels, block_labels(4, 1000));
}

TEST(Cluster, SeparatesParallelLinesAndConcentricCircles) {
  Matrix lines(40, 2);
  Matrix circles(200, 2);
  for (int i = 0; i < 40; ++i) lines.row(i) << (i % 20) / 20.0, i < 20 ? 1 : 2;
  for (int i = 0; i < 200; ++i) {
    const double angle = i * std::numbers::pi / 50;
    circles.row(i) << std::cos(angle), std::sin(angle);
  }
  circles.bottomRows(100) *= 2;
  EXPECT_EQ(cluster(lines, {.k = 2}).labels, block_labels(2, 20));
  EXPECT_EQ(cluster(lines, {.k = 2, .parameters = {.affine = true}}).labels, block_labels(2, 20));
  EXPECT_EQ(cluster(circles, {.k = 2}).labels, block_labels(2, 100));
}

TEST(Cluster, SeparatesSubspacesThatMeet) {
  const Synthetic data = make_subspaces({.points = 5000, .k = 5, .dimension = 6, .features = 9});
  EXPECT_LE(score(cluster(data.points, {.k = 5}).labels, data.labels).error, 0.0025);
}

// Such groups are nearly round, and once passed for blobs or drew whitening to the noise.
TEST(Cluster, SubspacesAreFoundWhenMostPointsAreCorrupted) {
  for (const std::uint64_t seed : {0, 1, 2}) {
    const Synthetic data =
        make_subspaces({.points = 250,
                        .damage = {.noise = 0.05, .corrupted_points = 0.8, .corruption = 2},
                        .seed = seed});
    EXPECT_LT(score(cluster(data.points, {.k = 5}).labels, data.labels).error, 0.15) << seed;
  }
}

TEST(Cluster, ATinyFarClumpDoesNotTakeTheGroupOfTwoTouchingBlobs) {
  Matrix points = Random(3).normal_matrix(2015, 3);
  points.col(0).segment(1000, 1000).array() += 6.5;
  points.col(1).tail(15).array() += 30;
  Labels labels = cluster(points, {.k = 2}).labels;
  labels.resize(2000);
  EXPECT_LT(score(labels, block_labels(2, 1000)).error, 0.01);
}

TEST(Cluster, ASmallTrueGroupIsKept) {
  Matrix points = Random(3).normal_matrix(2015, 3);
  points.col(1).tail(15).array() += 30;
  Labels expected(2000, 0);
  expected.resize(2015, 1);
  EXPECT_EQ(cluster(points, {.k = 2}).labels, expected);
}

TEST(Cluster, EstimatesTwoToTwentySubspaces) {
  for (int k = 2; k <= 20; k += 3) {
    const Synthetic data = make_subspaces({.points = Index{50} * k,
                                           .k = k,
                                           .dimension = 2 + k % 4,
                                           .features = 30,
                                           .damage = {.noise = 0.05},
                                           .seed = static_cast<std::uint64_t>(k)});
    const ClusterResult result = cluster(data.points);
    EXPECT_EQ(result.k, k);
    EXPECT_EQ(result.summary.k_candidates.at(0).k, k);
  }
}

// Ten subspaces of dimension 5 fill R^50, so whitening is strong there.
TEST(Cluster, RejectsUniformOutliersAndNothingElse) {
  for (const auto& [k, dimension, features] : {std::array{5, 6, 9}, {10, 5, 50}}) {
    const Synthetic data = make_subspaces({.points = 2500,
                                           .k = k,
                                           .dimension = dimension,
                                           .features = features,
                                           .damage = {.noise = 0.02, .outliers = 0.1}});
    const Labels labels = cluster(data.points, {.k = k, .outliers = true}).labels;
    EXPECT_LT(score(labels, data.labels).error, 0.005) << features;
  }
}

TEST(Cluster, MissingEntriesAreFilledAndInfinityIsNamed) {
  Synthetic data = make_subspaces({.damage = {.missing = 0.4}});
  const Matrix whole = make_subspaces().points;
  const ClusterResult result = cluster(data.points, {.k = 5, .keep_cleaned = true});
  EXPECT_EQ(result.labels, data.labels);
  EXPECT_LT((result.cleaned - whole).norm(), 0.1 * whole.norm());
  EXPECT_EQ(predict(result.model, data.points), data.labels);
  data.points(6, 2) = std::numeric_limits<double>::infinity();
  EXPECT_EQ(refusal(data.points, {.k = 5}), "row 7, column 3 (counted from 1) is infinite");
}

TEST(Cluster, ImpossibleOptionsAreRefusedWithTheirRange) {
  EXPECT_EQ(refusal(planes(), {.parameters = {.neighbours = 60}}),
            "neighbours is 60, but must be from 1 to 59 for 60 points");
  EXPECT_EQ(refusal(planes(), {.parameters = {.l1_ratio = 0.5}}),
            "the option l1-ratio does not apply to the method lnrsi");
  EXPECT_NE(refusal(planes(), {.execution = {.memory = 1000}}).find("needs about"),
            std::string::npos);
}

TEST(Cluster, EveryEndOfARangeWorks) {
  for (const Parameters& parameters : std::vector<Parameters>{{.neighbours = 59},
                                                              {.rank = 6},
                                                              {.locality = 0},
                                                              {.locality = 1e3, .fit = 1e-6},
                                                              {.clean = 0},
                                                              {.clean = 1},
                                                              {.affine = false},
                                                              {.tolerance = 1e-15}}) {
    EXPECT_EQ(cluster(planes(), {.k = 3, .parameters = parameters}).labels, block_labels(3, 20));
  }
  const auto hurried = cluster(planes(), {.k = 3, .parameters = {.fit = 9, .max_iterations = 1}});
  EXPECT_EQ(hurried.summary.convergence->status, Status::iteration_limit);
}

TEST(Cluster, ThreadsAndBlocksChangeNothing) {
  const Synthetic data = make_subspaces(
      {.points = 4000, .k = 4, .dimension = 6, .features = 12, .damage = {.noise = 0.4}});
  const ClusterOptions options{.k = 4, .execution = {.threads = 1}};
  const ClusterResult expected = cluster(data.points, options);
  EXPECT_EQ(cluster(data.points, {.k = 4, .execution = {.threads = 7}}).labels, expected.labels);

  const Points points = data.points;
  const Plan plan =
      plan_clustering(points.copy<double>(planning_rows(4000, options)), 4000, options);
  MatrixF embedded = embed_points(plan.parameters, points);
  EXPECT_EQ(embed_points(plan.parameters, points.middle_rows(1001, 77)),
            embedded.middleRows(1001, 77));
  const GraphBuilder builder(plan.parameters, embedded, options.seed);
  const GraphRows rows =
      join_graph_rows({builder.rows(0, 1), builder.rows(1, 2998), builder.rows(2999, 1001)});
  const ClusterResult staged = finish_clustering(plan, embedded, rows, options);
  EXPECT_EQ(staged.labels, expected.labels);
  EXPECT_EQ((staged.affinity - expected.affinity).norm(), 0);
}

TEST(Cluster, APointsCoordinatesDoNotDependOnItsBlock) {
  const Matrix data =
      make_subspaces({.points = 230, .features = 63, .damage = {.noise = 0.1, .missing = 0.01}})
          .points;
  for (const ClusterOptions& options :
       {ClusterOptions{.k = 5, .parameters = {.clean = 0.2, .rank = 37}},
        ClusterOptions{.k = 5, .features = Features::strokes, .image_shape = ImageShape{7, 9}}}) {
    const NamedArrays parameters = plan_clustering(data, data.rows(), options).parameters;
    const MatrixF whole = embed_points(parameters, data);
    for (Index i = 0; i < data.rows(); i += 7) {
      EXPECT_EQ(embed_points(parameters, data.middleRows(i, 1)), whole.row(i)) << i;
    }
  }
}

TEST(Cluster, ADamagedModelIsRefused) {
  Model model = cluster(planes(), {.k = 3}).model;
  EXPECT_THROW((void)predict(model, Matrix(Matrix::Ones(2, 5))), InputError);
  for (const auto& [name, array] : model.parameters) {
    Model damaged = model;
    damaged.parameters[name] = Matrix::Ones(array.rows() + 1, array.cols() + 1);
    EXPECT_THROW(check_model(damaged), InputError) << name;
  }
  model.labels.pop_back();
  EXPECT_THROW(check_model(model), InputError);
}

TEST(Cluster, BasesSpanTheSubspaces) {
  const Synthetic data = make_subspaces({.damage = {.noise = 0.05}});
  const Matrix clean = make_subspaces().points;
  const std::vector<Matrix> bases = group_bases(data.points, data.labels);
  for (Index group = 0; group < 5; ++group) {
    ASSERT_EQ(bases[group].rows(), 4);
    const Matrix members = clean.middleRows(100 * group, 100);
    EXPECT_LT((members - members * bases[group].transpose() * bases[group]).norm(),
              0.02 * members.norm());
  }
}

}  // namespace
}  // namespace lnrsi

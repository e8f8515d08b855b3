#include "lnrsi/motion.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "lnrsi/score.hpp"
#include "lnrsi/synth.hpp"

namespace lnrsi {
namespace {

Synthetic small_scene(int k = 2) { return make_scene({.points = 40 * k, .k = k, .frames = 12}); }

double error_on(const Synthetic& scene, const MotionOptions& options) {
  return score(segment_motion(scene.points, options).labels, scene.labels).error;
}

bool mentions(const std::vector<std::string>& lines, const std::string& words) {
  return std::ranges::any_of(
      lines, [&](const std::string& line) { return line.find(words) != line.npos; });
}

std::string refusal_of(const Matrix& tracks, const MotionOptions& options = {}) {
  try {
    (void)segment_motion(tracks, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

/// Flat layers of 50 tracks that slide without turning. The first stands still.
Synthetic sliding_layers(int k, double noise) {
  Random random(1);
  Synthetic scene{.points = noise * random.normal_matrix(50 * k, 20)};
  for (Index i = 0; i < scene.points.rows(); ++i) {
    const int layer = static_cast<int>(i / 50);
    const double size = layer == 0 ? 400 : 80;
    const double x = 100 * layer + size * random.uniform();
    const double y = 100 * layer + size * random.uniform();
    for (Index frame = 0; frame < 10; ++frame) {
      scene.points(i, 2 * frame) += x + (layer == 1 ? 4 * frame : 0);
      scene.points(i, 2 * frame + 1) += y + (layer == 2 ? 4 * frame : 0);
    }
    scene.labels.push_back(layer);
  }
  return scene;
}

TEST(Motion, FindsTheMotionsAndTheirNumber) {
  for (int k = 1; k <= 4; ++k) {
    const Synthetic scene = small_scene(k);
    const Grouping found = segment_motion(scene.points);
    EXPECT_EQ(found.labels, renumber(scene.labels)) << k;
    const std::vector<GroupCount>& counts = found.summary.k_candidates;
    ASSERT_GE(counts.size(), 2U);
    EXPECT_EQ(counts[0].k, k);
    EXPECT_GT(counts[0].score, 0);
    EXPECT_LT(counts[1].score, 0);
  }
}

TEST(Motion, GroupsBrokenTracksUnderPerspective) {
  const Synthetic scene =
      make_scene({.points = 120, .frames = 14, .perspective = 1, .broken = 0.7});
  EXPECT_LT(error_on(scene, {.k = 3}), 0.02);
}

// Two sliding layers are also one rigid scene with two depths.
TEST(Motion, SeparatesFlatLayersInPureTranslation) {
  for (const int k : {2, 3}) {
    for (const double noise : {0.0, 0.2}) {
      EXPECT_EQ(error_on(sliding_layers(k, noise), {}), 0) << k << " " << noise;
    }
  }
}

TEST(Motion, AStillSceneIsOneMotion) {
  for (const double noise : {0.0, 0.3}) {
    const Matrix tracks = sliding_layers(1, noise).points;
    EXPECT_EQ(segment_motion(tracks).k, 1);
    EXPECT_TRUE(mentions(segment_motion(tracks, {.k = 2}).summary.warnings, "one rigid body"));
  }
}

TEST(Motion, RejectsMistrackedPointsOnlyWhenAsked) {
  const Synthetic scene = make_scene({.points = 150, .noise = 0.2, .outliers = 0.1});
  EXPECT_EQ(std::ranges::count(segment_motion(scene.points, {.k = 3}).labels, kRejected), 0);
  EXPECT_EQ(segment_motion(scene.points, {.k = 3, .outliers = true}).labels,
            renumber(scene.labels));
}

TEST(Motion, RejectsMismatchesThatOutnumberTheRestInTwoFrames) {
  Synthetic scene = make_scene({.points = 300, .k = 1, .frames = 2, .noise = 0.3});
  Random random(2);
  for (Index i = 120; i < 300; ++i) {
    scene.points.row(i).tail<2>() << 640 * random.uniform(), 480 * random.uniform();
    scene.labels[i] = kRejected;
  }
  const Labels labels = segment_motion(scene.points, {.k = 1, .outliers = true}).labels;
  EXPECT_LE(std::count(labels.begin(), labels.begin() + 120, kRejected), 6);
  EXPECT_GE(std::count(labels.begin() + 120, labels.end(), kRejected), 176);
}

TEST(Motion, WarnsWhenEveryMatchIsRandom) {
  Random random(3);
  const Matrix tracks = Matrix::NullaryExpr(200, 4, [&] { return random.uniform(); });
  const Grouping result = segment_motion(tracks, {.k = 2, .outliers = true});
  EXPECT_TRUE(mentions(result.summary.warnings, "mismatch"));
}

TEST(Motion, ConfidenceFallsAsNoiseDrownsTheMotions) {
  const auto confidence = [](double noise) {
    return segment_motion(sliding_layers(2, noise).points, {.k = 2}).confidence;
  };
  const VectorF clear = confidence(0.01);
  EXPECT_GT(clear.minCoeff(), 0.95);
  EXPECT_LE(clear.maxCoeff(), 1);
  EXPECT_LT(confidence(100).minCoeff(), 0.9);
}

TEST(Motion, AMarkerOrAMissingEntryMeansUnseen) {
  const Matrix tracks = make_scene({.points = 80, .k = 2, .frames = 10, .broken = 0.5}).points;
  const Labels expected = segment_motion(tracks, {.k = 2}).labels;
  const Matrix zeros = tracks.array().isNaN().select(0, tracks);
  const Grouping marked = segment_motion(zeros, {.k = 2});
  EXPECT_EQ(marked.labels, expected);
  EXPECT_TRUE(mentions(marked.summary.notes, "(0, 0)"));
  const SparseRows sparse = zeros.cast<float>().sparseView();
  EXPECT_EQ(segment_motion(sparse, {.k = 2}).labels, expected);
}

TEST(Motion, ShotsAreGroupedOnTheirOwnInAnyOrder) {
  const Synthetic shot = small_scene();
  Matrix tracks = Matrix::Constant(160, 48, NAN);
  tracks.topLeftCorner(80, 24) = tracks.bottomRightCorner(80, 24) = shot.points;
  Labels expected = renumber(shot.labels);
  for (int i = 0; i < 80; ++i) expected.push_back(expected[i] + 2);
  EXPECT_EQ(segment_motion(tracks).labels, expected);
  const Labels given = segment_motion(tracks, {.k = 2}).labels;
  Labels reversed = segment_motion(Matrix(tracks.colwise().reverse()), {.k = 2}).labels;
  std::ranges::reverse(reversed);
  EXPECT_EQ(renumber(reversed), given);
  EXPECT_EQ(Labels(given.begin(), given.begin() + 80), renumber(shot.labels));
}

TEST(Motion, LabelsTheTracksOutsideItsSample) {
  const Synthetic scene = make_scene({.points = 2000, .frames = 8});
  const Grouping found = segment_motion(scene.points, {.k = 3});
  EXPECT_TRUE(mentions(found.summary.notes, "600 of the 2000"));
  EXPECT_LT(score(found.labels, scene.labels).error, 0.005);
}

TEST(Motion, ThreadsBatchesOrderAndUnitsChangeNothing) {
  // Four groups of two motions: an arbitrary split, which any dependence would move.
  const Matrix tracks = make_scene({.points = 80, .k = 2, .frames = 10, .broken = 0.5}).points;
  const Labels expected = segment_motion(tracks, {.k = 4, .execution = {.threads = 1}}).labels;
  EXPECT_EQ(segment_motion(tracks, {.k = 4, .execution = {.threads = 7}}).labels, expected);
  EXPECT_EQ(segment_motions({{tracks, 1}, {tracks, {}}}, {.k = 4})[1].labels, expected);
  Labels reversed = segment_motion(Matrix(tracks.colwise().reverse() * 0x1p600), {.k = 4}).labels;
  std::ranges::reverse(reversed);
  EXPECT_EQ(renumber(reversed), expected);
}

TEST(Motion, GraphsAreInInputOrder) {
  const Synthetic scene = small_scene();
  const Grouping found = segment_motion(scene.points, {.k = 2});
  for (const Graph* graph : {&found.affinity, &found.representation}) {
    double across = 0;
    for (Index i = 0; i < graph->rows(); ++i) {
      for (Graph::InnerIterator edge(*graph, i); edge; ++edge) {
        if (scene.labels[i] != scene.labels[edge.index()]) across += edge.value();
      }
    }
    EXPECT_LT(across, 0.05 * graph->sum());
  }
}

TEST(Motion, EverySolverAndLossWorksWithoutRefinement) {
  const Synthetic scene = small_scene();
  for (const Parameters& parameters :
       {Parameters{.low_rank = LowRank::nuclear}, Parameters{.solver = Solver::ladmap},
        Parameters{.loss = Loss::l21}, Parameters{.clean = 0.5}, Parameters{.rank = 8},
        Parameters{.tolerance = 1e-3}}) {
    EXPECT_LT(error_on(scene, {.k = 2, .parameters = parameters, .refine = false}), 0.03);
  }
}

TEST(Motion, GivenSettingsAreTheOnesThatRun) {
  const Summary summary =
      segment_motion(
          small_scene().points,
          {.k = 2,
           .parameters = {.locality = 3, .fit = 1e5, .tolerance = 1e-12, .max_iterations = 2}})
          .summary;
  for (const auto& [key, value] : {std::pair{"locality", 3.0}, std::pair{"fit", 1e5}}) {
    EXPECT_EQ(
        std::ranges::count(summary.settings, std::pair<std::string, SettingValue>(key, value)), 1);
  }
  EXPECT_EQ(summary.convergence->status, Status::iteration_limit);
  EXPECT_EQ(summary.convergence->iterations, 2);
}

TEST(Motion, DuplicatesShareALabel) {
  const Synthetic scene = small_scene();
  const Labels labels = segment_motion(Matrix(scene.points.replicate(12, 1))).labels;
  for (std::size_t i = 0; i < labels.size(); ++i) ASSERT_EQ(labels[i], labels[i % 80]);
  EXPECT_EQ(score({labels.begin(), labels.begin() + 80}, scene.labels).error, 0);

  const Grouping two = segment_motion(Matrix(scene.points.topRows(2).replicate(5, 1)), {.k = 3});
  EXPECT_EQ(two.k, 2);
  EXPECT_TRUE(mentions(two.summary.warnings, "only 2 groups were found, not 3"));
}

TEST(Motion, HandlesAHandfulOfTracks) {
  const Matrix layers = sliding_layers(2, 0).points;
  EXPECT_EQ(segment_motion(layers.middleRows(47, 6), {.k = 2}).labels, (Labels{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(segment_motion(layers.topRows(3), {.k = 3}).labels, (Labels{0, 1, 2}));
  for (const Index n : {1, 2, 7}) EXPECT_EQ(segment_motion(layers.topRows(n)).k, 1);
}

TEST(Motion, SurvivesAnEmptyFrameAndAnUnseenTrack) {
  Synthetic scene = sliding_layers(2, 0.1);
  scene.points.middleCols(8, 2).setConstant(NAN);
  scene.points.topRows(5).setConstant(NAN);
  const Grouping found = segment_motion(scene.points, {.k = 2});
  std::fill_n(scene.labels.begin(), 5, 1);  // The largest group.
  EXPECT_EQ(found.labels, renumber(scene.labels));
  EXPECT_TRUE(mentions(found.summary.warnings, "5 isolated points"));
  EXPECT_TRUE(found.outlier_scores.allFinite());
  EXPECT_EQ(segment_motion(scene.points, {.k = 2, .outliers = true}).labels[0], kRejected);
}

TEST(Motion, RefusesWhatCannotShowMotion) {
  const Matrix tracks = small_scene().points;
  EXPECT_TRUE(mentions({refusal_of(tracks.leftCols(2))}, "1 frame"));
  EXPECT_TRUE(mentions({refusal_of(tracks.leftCols(5))}, "an x and a y"));
  EXPECT_TRUE(mentions({refusal_of(tracks * NAN)}, "two frames running"));
  EXPECT_TRUE(mentions({refusal_of(tracks, {.k = 81})}, "81"));
  EXPECT_TRUE(mentions({refusal_of(tracks, {.parameters = {.neighbours = 4}})}, "neighbours"));
  EXPECT_TRUE(mentions({refusal_of(tracks, {.execution = {.memory = 50000}})}, "memory"));
}

}  // namespace
}  // namespace lnrsi

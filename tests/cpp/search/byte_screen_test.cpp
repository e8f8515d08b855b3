#include "search/byte_screen.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace lnrsi {
namespace {

constexpr Index kPoints = 2001;
constexpr Index kDirections = 23;

MatrixF unit(const Matrix& rows) { return rows.rowwise().normalized().cast<float>(); }

/// Checks each answer against the products in double, and returns how many there were.
Index count_sound_answers(const MatrixF& points, const MatrixF& directions, Index count,
                          double floor = 0, bool roughly = false) {
  const std::vector<int> partners{5, 130, 2000};
  std::vector<SteepestQuery> queries;
  queries.reserve(directions.rows());
  for (Index i = 0; i < directions.rows(); ++i) {
    queries.push_back({i, partners, count, floor, roughly});
  }
  const auto answers = ByteScreen(view_rows(points)).steepest(directions, queries);
  Matrix sizes =
      times_transposed(Matrix(directions.cast<double>()), Matrix(points.cast<double>())).cwiseAbs();
  sizes.diagonal().setConstant(-1);
  for (const int partner : partners) sizes.col(partner).setConstant(-1);
  Index answered = 0;
  for (Index i = 0; i < directions.rows(); ++i) {
    if (!answers[i]) continue;
    ++answered;
    std::vector<double> sorted(&sizes(i, 0), &sizes(i, 0) + sizes.cols());
    const auto last = sorted.begin() + (roughly ? 0 : count - 1);
    std::ranges::nth_element(sorted, last, std::greater());
    const double least = std::max(floor, *last);
    const auto is_wanted = [&](int point) { return sizes(i, point) >= least; };
    EXPECT_EQ(std::ranges::count_if(*answers[i], is_wanted),
              (sizes.row(i).array() >= least).count());
    EXPECT_TRUE(std::ranges::all_of(*answers[i], [&](int point) { return sizes(i, point) >= 0; }));
  }
  return answered;
}

class Bytes : public ::testing::Test {
  void SetUp() override {
    if (byte_kernels() == nullptr) GTEST_SKIP() << "this processor has no AVX2";
  }
};

TEST_F(Bytes, MissNoSteepPoint) {
  Random random(1);
  for (const Index d : {7, 60, 121}) {
    const MatrixF points = unit(random.normal_matrix(kPoints, d));
    const MatrixF others = unit(random.normal_matrix(kDirections, d));
    for (const MatrixF& directions : {others, MatrixF(points.topRows(kDirections))}) {
      EXPECT_EQ(count_sound_answers(points, directions, 1), kDirections);
      EXPECT_EQ(count_sound_answers(points, directions, 8), kDirections);
      EXPECT_EQ(count_sound_answers(points, directions, 8, 0.3), kDirections);
      EXPECT_EQ(count_sound_answers(points, directions, 30, 0.2, true), kDirections);
    }
  }
}

// Products of 1, and length that lies in one pair of coordinates, come nearest to overflowing.
TEST_F(Bytes, SurviveCopiesAndSpikes) {
  Random random(2);
  Matrix points = random.normal_matrix(kPoints, 40);
  for (Index i = 0; i < 8; ++i) points.row(i) = Eigen::RowVectorXd::Unit(40, i);
  for (Index i = 8; i < 16; ++i) points.row(i).segment(i, 2).setConstant(i % 4 < 2 ? 1e3 : -1e3);
  points.row(16).setOnes();
  points.middleRows(1000, kDirections) = points.topRows(kDirections);
  points.middleRows(1500, kDirections) = -points.topRows(kDirections);
  const MatrixF atoms = unit(points);
  for (const Index count : {1, 3}) {
    EXPECT_EQ(count_sound_answers(atoms, atoms.topRows(kDirections), count), kDirections);
  }
}

// Every coordinate of the steepest point is rounded down by almost a half, and of its rivals up.
TEST_F(Bytes, AllowForTheWorstRounding) {
  constexpr Index kDims = 48;
  constexpr float kStep = 1.0F / 127;
  MatrixF points = MatrixF::Zero(kPoints, kDims);
  points(50, 0) = 1;
  points.row(60).setConstant(10.49F * kStep);
  for (Index i = 70; i < 90; ++i) {
    points.row(i).setConstant(10.51F * kStep);
    points.row(i).head(2).array() -= kStep;
  }
  for (const Index count : {1, 5}) {
    EXPECT_EQ(count_sound_answers(points, unit(Matrix::Ones(1, kDims)), count), 1);
  }
}

TEST_F(Bytes, DeclineWhatTheyCannotResolve) {
  Random random(3);
  const MatrixF crowded = unit(random.normal_matrix(kPoints, 20).array() + 30);
  EXPECT_EQ(count_sound_answers(crowded, crowded.topRows(kDirections), 1), 0);
  const MatrixF wide = unit(random.normal_matrix(kPoints, 500));
  EXPECT_EQ(count_sound_answers(wide, wide.topRows(kDirections), 1), 0);
  EXPECT_EQ(count_sound_answers(crowded, MatrixF::Zero(2, 20), 1), 0);
  EXPECT_EQ(count_sound_answers(MatrixF::Zero(kPoints, 20), crowded.topRows(2), 1), 0);
}

}  // namespace
}  // namespace lnrsi

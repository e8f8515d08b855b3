#include "features/filling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "features/own_directions.hpp"
#include "linalg/principal.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

constexpr Index kFillingRank = 64;
constexpr Index kAveragedColumns = 64;
constexpr Index kClippedValues = 2;
constexpr int kFillingRounds = 10;
constexpr int kStepsPerRound = 4;
constexpr int kStepsForNewRows = 24;
/// The steps contract for any factor below 2, and this nearly halves their number.
constexpr float kOvershoot = 1.7F;

/// Standard scores, with 0 for a missing entry.
MatrixF standard_scores(const Filling& filling, const ConstRef<double>& rows) {
  const Matrix scores =
      (rows.rowwise() - filling.mean.row(0)).array().rowwise() / filling.scale.row(0).array();
  return scores.array().isNaN().select(0, scores).cast<float>();
}

/// Moves the missing scores of at most one tile towards the model's account of their rows.
void relax_missing(const MatrixF& components, const ConstRef<double>& rows, int steps,
                   Eigen::Ref<MatrixF> scores) {
  for (int step = 0; step < steps; ++step) {
    const MatrixF fitted = map_tile(map_tile(scores, components, Op::transposed), components);
    scores = rows.array().isNaN().select(scores + kOvershoot * (fitted - scores), scores);
  }
}

/// The leading directions, shrunk against the variance of the weakest ones.
Matrix shrunk_components(const MatrixF& scores, std::uint64_t seed) {
  const Principal principal = principal_directions(scores, kFillingRank, seed);
  const Index rank = principal.values.size();
  if (rank == 0) return principal.directions;
  const double noise = principal.values[rank * 3 / 4];
  Vector kept = (1 - (noise / principal.values.array()).square()).max(0).sqrt();
  kept(
      OwnDirections(times_transposed(scores, MatrixF(principal.directions.cast<float>()))).listed())
      .setZero();
  return (kept.asDiagonal() * principal.directions).topRows(rank * 3 / 4);
}

/// Each column's mean, with its two least and greatest values taken as the third. No lone point can
/// then be told from it, as it could from a plain mean and those of the other points.
void clipped_means(const Matrix& columns, Eigen::Ref<Matrix> means, Eigen::Ref<Matrix> seen) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const Index d = columns.cols();
  // The least values, and those of the negated columns, in order.
  Matrix least = Matrix::Constant(kClippedValues + 1, 2 * d, kNone);
  Eigen::Array<double, 1, Eigen::Dynamic> carried(2 * d), lower(2 * d);
  for (const auto row : columns.array().rowwise()) {
    carried << row.isNaN().select(kNone, row), row.isNaN().select(kNone, -row);
    seen.array() += (carried.head(d) < kNone).cast<double>();
    if ((carried >= least.row(kClippedValues).array()).all()) continue;
    for (auto held : least.rowwise()) {
      lower = carried.min(held.array());
      carried = carried.max(held.array());
      held = lower;
    }
  }
  for (Index j = 0; j < d; ++j) {
    const auto depth = std::clamp<Index>(static_cast<Index>(seen(0, j)) / 2 - 1, 0, kClippedValues);
    lower[j] = least(depth, j);
    lower[d + j] = -least(depth, d + j);
  }
  const Eigen::Array<double, 1, Eigen::Dynamic> shares = seen.array().max(1).inverse();
  for (const auto row : columns.array().rowwise()) {
    means.array() += row.isNaN().select(0, row.max(lower.head(d)).min(lower.tail(d)) * shares);
  }
}

}  // namespace

Filling fit_filling(const Points& sample, std::uint64_t seed) {
  const Index d = sample.cols();
  Filling filling{Matrix::Zero(1, d), Matrix::Ones(1, d), Matrix(0, d)};
  Matrix seen = Matrix::Zero(1, d);
  parallel_blocks(d, kAveragedColumns, [&](Index first, Index count) {
    const Matrix columns =
        sample.transposed().middle_rows(first, count).transposed().copy<double>();
    clipped_means(columns, filling.mean.middleCols(first, count), seen.middleCols(first, count));
  });
  if (seen.minCoeff() == static_cast<double>(sample.rows())) return filling;

  const Matrix rows = sample.copy<double>();
  const Matrix offsets = (rows.rowwise() - filling.mean.row(0)).cwiseAbs();
  filling.scale = offsets.array().isNaN().select(0, offsets).colwise().sum().array() / seen.array();
  filling.scale = filling.scale.unaryExpr([](double v) { return std::isnormal(v) ? v : 1; });
  MatrixF scores = standard_scores(filling, rows);
  for (int round = 0; round < kFillingRounds; ++round) {
    filling.components = shrunk_components(scores, seed);
    const MatrixF components = filling.components.cast<float>();
    parallel_blocks(rows.rows(), kRowTile, [&](Index first, Index count) {
      relax_missing(components, rows.middleRows(first, count), kStepsPerRound,
                    scores.middleRows(first, count));
    });
  }
  return filling;
}

void fill_missing(const Filling& filling, Matrix& rows) {
  const MatrixF components = filling.components.cast<float>();
  parallel_blocks(rows.rows(), kRowTile, [&](Index first, Index count) {
    auto tile = rows.middleRows(first, count);
    if (!tile.hasNaN()) return;
    MatrixF scores = standard_scores(filling, tile);
    if (components.rows() > 0) relax_missing(components, tile, kStepsForNewRows, scores);
    const Matrix guess =
        (scores.cast<double>().array().rowwise() * filling.scale.row(0).array()).rowwise() +
        filling.mean.row(0).array();
    tile = tile.array().isNaN().select(guess, tile);
  });
}

}  // namespace lnrsi

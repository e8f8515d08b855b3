#include "motion/video/field.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "linalg/decompositions.hpp"
#include "motion/video/tally.hpp"

namespace lnrsi {
namespace {

using Weights = Eigen::ArrayXf;

/// The smooth fields are bilinear between knots about this many cells apart.
constexpr double kKnotSpacing = 10;
/// The price of bending the field, for each unit of the cells' weight.
constexpr float kFieldStiffness = 1e-3F;
/// The scene includes trajectories within this many usual steps between neighbours.
constexpr float kSceneTolerance = 5;
/// With this slope of brightness, a cell's flow gets half of the full trust.
constexpr float kHalfTrustedSlope = 2;
/// No flow is surer than this, in pixels.
constexpr float kLeastFlowNoise = 0.002F;

/// The smooth fields over the picture.
struct Fields {
  MatrixF basis;    ///< The weight of each knot at each cell.
  MatrixF bending;  ///< The quadratic form of the second differences between the knots.
};

Fields smooth_fields(const Cells& cells) {
  const Index rows = 1 + std::max(1L, std::lround(cells.grid.height / kKnotSpacing));
  const Index columns = 1 + std::max(1L, std::lround(cells.grid.width / kKnotSpacing));
  Fields fields{MatrixF::Zero(cells.count(), rows * columns),
                MatrixF::Zero(rows * columns, rows * columns)};
  for (Index cell = 0; cell < cells.count(); ++cell) {
    const Corners knots({rows, columns},
                        cells.places(cell, 0) * (columns - 1) / (kCellSide * cells.grid.width),
                        cells.places(cell, 1) * (rows - 1) / (kCellSide * cells.grid.height));
    const Eigen::RowVector2f along(1 - knots.across, knots.across);
    fields.basis.row(cell).segment<2>(knots.first) = (1 - knots.below) * along;
    fields.basis.row(cell).segment<2>(knots.first + columns) = knots.below * along;
  }
  const auto add_difference = [&](Index knot, Index one_way, Index other_way) {
    const std::array<std::pair<Index, float>, 4> terms{
        {{knot, 1}, {knot + one_way, -1}, {knot + other_way, -1}, {knot + one_way + other_way, 1}}};
    for (const auto& [i, a] : terms) {
      for (const auto& [j, b] : terms) fields.bending(i, j) += a * b;
    }
  };
  for (Index knot = 0; knot < rows * columns; ++knot) {
    const Index right = columns - 1 - knot % columns;
    const Index below = rows - 1 - knot / columns;
    if (right >= 2) add_difference(knot, 1, 1);
    if (below >= 2) add_difference(knot, columns, columns);
    if (right == 0 || below == 0) continue;
    add_difference(knot, 1, columns);
    add_difference(knot, columns, 1);
  }
  return fields;
}

/// The knots' values that bring `basis` nearest to `targets`, by weighted least squares.
MatrixF fit_knots(const MatrixF& basis, const MatrixF& targets, const Weights& weights,
                  const MatrixF& penalty) {
  const MatrixF weighted = (weights / weights.sum()).matrix().asDiagonal() * basis;
  Matrix normal = (weighted.transpose() * basis + penalty).cast<double>();
  normal.diagonal().array() += 1e-6 * normal.diagonal().mean();  // Steps leave the offset free.
  Matrix knots = (targets.transpose() * weighted).cast<double>();
  if (!solve_positive_definite(std::move(normal), knots)) knots.setZero();
  return knots.transpose().cast<float>();
}

Weights row_lengths(const MatrixF& rows) { return rows.rowwise().norm(); }

float weighted_median(const Weights& values, const Weights& weights) {
  std::vector<std::pair<float, float>> pairs;
  for (Index i = 0; i < values.size(); i += 2) pairs.emplace_back(values[i], weights[i]);
  std::ranges::sort(pairs);
  float half = weights(Eigen::seq(0, Eigen::last, 2)).sum() / 2;
  for (const auto& [value, weight] : pairs) {
    half -= weight;
    if (half <= 0) return value;
  }
  return pairs.back().first;
}

/// Fits the field, up to an offset, to the steps between neighbours. However large an object is,
/// only the steps across its outline disagree, while ground and walls bend the field as they
/// should.
SmoothField fit_steps(const Cells& cells, const Fields& fields, const MatrixF& trajectories,
                      const Weights& trust) {
  std::array<std::vector<Index>, 2> ends;
  for_each_entry(cells.borders, [&](Index a, Index b, float length) {
    if (length < kCellSide) return;
    ends[0].push_back(a);
    ends[1].push_back(b);
  });
  if (ends[0].empty()) ends = {{{0}, {1}}};
  const auto steps_of = [&](const MatrixF& rows) -> MatrixF {
    return rows(ends[0], Eigen::all) - rows(ends[1], Eigen::all);
  };
  const MatrixF basis = steps_of(fields.basis);
  const MatrixF steps = steps_of(trajectories);
  const Weights weights = (trust(ends[0]) * trust(ends[1])).sqrt();
  Weights errors = row_lengths(steps);
  const float scale = weighted_median(errors, weights) + kLeastFlowNoise;
  const MatrixF penalty = fields.bending * kFieldStiffness * 2 / (kKnotSpacing * kKnotSpacing);
  MatrixF knots;
  MatrixF fitted;
  // Least absolute errors first, as they have one minimum; then Cauchy's loss.
  for (const bool is_convex : {true, true, true, false, false}) {
    const Weights robust = (1 + (errors / scale).square()).inverse();
    knots = fit_knots(basis, steps, weights * (is_convex ? robust.sqrt() : robust), penalty);
    fitted = basis * knots;
    errors = row_lengths(steps - fitted);
  }
  return {fields.basis * knots, weighted_median(errors, weights) + kLeastFlowNoise,
          std::sqrt((weights * row_lengths(fitted).square()).sum() / weights.sum())};
}

/// Each row's distance from the one that has the most weight near it.
Weights distances_from_mode(const MatrixF& rows, const Weights& weights, float tolerance) {
  constexpr Index kCandidateStride = 23;
  const MatrixF candidates = rows(Eigen::seq(0, Eigen::last, kCandidateStride), Eigen::all);
  MatrixF squares = -2 * candidates * rows.transpose();
  squares.colwise() += candidates.rowwise().squaredNorm();
  squares.rowwise() += rows.rowwise().squaredNorm().transpose();
  const MatrixF nearness = (1 + squares.array().max(0) / (tolerance * tolerance)).inverse();
  Index best = 0;
  (nearness * weights.matrix()).maxCoeff(&best);
  return row_lengths(rows.rowwise() - candidates.row(best));
}

}  // namespace

Eigen::ArrayXf outwardness(const Cells& cells) {
  const Eigen::Array<float, 1, 2> middle(cells.grid.width * kCellSide / 2.0F,
                                         cells.grid.height * kCellSide / 2.0F);
  return ((cells.places.array().rowwise() / middle - 1).square().rowwise().mean()).square();
}

SmoothField fit_field(const Cells& cells, const MatrixF& speeds) {
  const Weights slopes = cells.slopes.rowwise().sum().array() + kLeastFlowNoise;
  const Weights trust = slopes / (slopes + kHalfTrustedSlope);
  // Objects stand on the ground, so the foot of the picture counts half as much as its top.
  const Weights height = 1 - cells.places.col(1).array() / (2 * kCellSide * cells.grid.height);
  const Weights weights = (outwardness(cells) + kMiddleWeight) * trust * height;
  const Fields fields = smooth_fields(cells);
  SmoothField field = fit_steps(cells, fields, speeds, trust);
  const float tolerance = kSceneTolerance * (field.noise + field.slope);
  // The steps add up with some drift, which the cells that agree with the field then correct.
  const MatrixF left = speeds - field.speeds;
  MatrixF correction;
  Weights errors = distances_from_mode(left, weights, tolerance);
  for (int round = 0; round < 3; ++round) {
    const Weights robust = (1 + (errors / tolerance).square()).square().inverse();
    correction = fields.basis *
                 fit_knots(fields.basis, left, weights * robust, kFieldStiffness * fields.bending);
    errors = row_lengths(left - correction);
  }
  field.speeds += correction;
  return field;
}

}  // namespace lnrsi

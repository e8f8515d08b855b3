#include "motion/video/camera.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "linalg/decompositions.hpp"
#include "linalg/quantile.hpp"
#include "motion/video/field.hpp"

namespace lnrsi {
namespace {

/// The nearest still layer passes at most this many times as fast as the furthest.
constexpr float kDepthRatio = 8;
/// Depth goes beyond the range that the picture shows by this share of it.
constexpr float kUnseenDepth = 0.5F;
/// The smooth field rounds off a fold by about this many of its own steps.
constexpr float kFoldSteps = 4;

/// The direction in the space of trajectories along which the rim strays most from the field. It
/// points the way that the scene goes.
VectorF parallax_direction(const Cells& cells, const MatrixF& speeds, const SmoothField& field) {
  const MatrixF residuals = speeds - field.speeds;
  const VectorF weights = outwardness(cells) / (residuals.rowwise().norm().array() + field.noise);
  const MatrixF scatter = residuals.transpose() * (weights.asDiagonal() * residuals);
  const VectorF direction = symmetric_eigen(scatter, 1).vectors.row(0);
  return (field.speeds * direction).sum() < 0 ? VectorF(-direction) : direction;
}

/// The speeds along that direction which depth explains, if there are any.
struct DepthRange {
  float slowest = std::numeric_limits<float>::infinity();
  float fastest = -std::numeric_limits<float>::infinity();
};

/// Still layers all pass the same way, and they reach the rim.
DepthRange range_of_layers(const Cells& cells, const VectorF& speeds, bool is_sideways) {
  std::vector<float> rim;
  // Trunks and posts cross the two edges that the scene slides along. Objects enter by the others.
  std::vector<float> flanks;
  for (Index cell = 0; cell < cells.count(); ++cell) {
    if (!cells.is_on_rim(cell)) continue;
    rim.push_back(speeds[cell]);
    const Index row = cell / cells.grid.width;
    if (is_sideways == (row == 0 || row == cells.grid.height - 1)) flanks.push_back(speeds[cell]);
  }
  const float slow = quantile_in_place(rim, 0.1);
  const float fast = quantile_in_place(flanks, 0.98);
  if (slow <= 0) return {};
  const float unseen = kUnseenDepth * (fast - slow);
  DepthRange range{.fastest = std::min(fast + unseen, kDepthRatio * slow)};
  // Otherwise the slow part may be an object that the camera follows.
  if (fast < kDepthRatio * slow) range.slowest = std::max(slow - unseen, fast / kDepthRatio);
  return range;
}

/// What stands on the ground is nearer than the ground behind it, up to the foot of the picture.
void widen_by_ground(const Cells& cells, const VectorF& field, DepthRange& range) {
  const float foot = field.tail(cells.grid.width).mean();
  const VectorF rises = field.tail(cells.grid.width) - field.head(cells.grid.width);
  const float rise = rises.mean();
  // The ground spans the picture, unlike an object that has bent the field.
  if ((rises * rise).minCoeff() < rise * rise / 2) return;
  if (rise > 0) {
    range.fastest = std::max(range.fastest, foot + kUnseenDepth * rise);
  } else {
    range.slowest = std::min(range.slowest, foot + kUnseenDepth * rise);
  }
}

/// When the camera advances, depth has no one direction: what is nearer goes the field's own way,
/// but faster. Returns the nearest to `speeds` that this allows, up to the field's greatest speed.
MatrixF nearer_along_the_field(const MatrixF& speeds, const MatrixF& field) {
  const Eigen::ArrayXf lengths = field.rowwise().norm().array() + 1e-6F;
  const Eigen::ArrayXf along = speeds.cwiseProduct(field).rowwise().sum().array() / lengths;
  return (along.max(lengths).min(lengths.maxCoeff()) / lengths).matrix().asDiagonal() * field;
}

}  // namespace

CameraFit fit_camera(const Cells& cells, const MatrixF& trajectories, Index ahead,
                     bool is_at_rest) {
  // Lengths are then root-mean-square speeds.
  const Index columns = trajectories.cols();
  const float unit = std::sqrt(columns / 2.0F);
  const MatrixF speeds = trajectories / unit;
  SmoothField field = fit_field(cells, speeds);
  const VectorF direction = parallax_direction(cells, speeds, field);
  DepthRange range =
      range_of_layers(cells, speeds * direction, std::abs(direction[0]) > std::abs(direction[1]));
  widen_by_ground(cells, field.speeds * direction, range);

  // Scenery that is being covered or uncovered strays one way in time, but an object both ways.
  VectorF straying = VectorF::Constant(cells.count(), std::numeric_limits<float>::max());
  for (const auto& [first, count] :
       {std::pair(Index{0}, ahead), std::pair(ahead, columns - ahead)}) {
    if (count == 0) continue;
    const float share = std::sqrt(static_cast<float>(count) / columns);
    const VectorF way = direction.segment(first, count).normalized();
    const auto own = speeds.middleCols(first, count);
    auto scene = field.speeds.middleCols(first, count);
    const Eigen::ArrayXf smooth = scene * way / share;
    const Eigen::ArrayXf along = own * way / share;
    const float slack = kFoldSteps * field.slope;
    const VectorF depth =
        along.max(smooth.min(range.slowest) - slack).min(smooth.max(range.fastest) + slack) -
        smooth;
    const MatrixF sideways = scene + share * depth * way.transpose();
    const MatrixF outwards = nearer_along_the_field(own, scene);
    const Eigen::ArrayX<bool> is_sideways = (own - sideways).rowwise().squaredNorm().array() <
                                            (own - outwards).rowwise().squaredNorm().array();
    scene = is_sideways.replicate(1, count).select(sideways, outwards);
    if (is_at_rest) scene.setZero();
    straying = straying.cwiseMin((own - scene).rowwise().norm() / share);
  }
  return {field.speeds * unit, std::move(straying), field.noise};
}

}  // namespace lnrsi

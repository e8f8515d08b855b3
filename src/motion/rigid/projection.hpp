#pragma once

#include <span>

#include "motion/rigid/track_table.hpp"

// The two halves of bundle adjustment: Gauss-Newton steps on the reprojection error, for a camera
// with the points fixed and for the points with the cameras fixed.
namespace lnrsi {

/// Maps a point (X, Y, Z, 1) to homogeneous image coordinates. Its last entry stays 1.
using Camera = Eigen::Matrix<float, 3, 4, Eigen::RowMajor | Eigen::DontAlign>;

/// The points in space behind a TrackTable: rows X, Y and Z, with a column for each padded track.
using Structure = Eigen::Matrix<float, 3, Eigen::Dynamic, Eigen::RowMajor>;

/// Points nearer than this, where the middle of the scene is at 1, are projected as if this near.
inline constexpr float kNearestDepth = 0.05F;

/// Moves one frame's camera towards the weighted points. `stiffness` pulls it towards an affine
/// camera, which stops a small group from explaining strangers with wild perspective.
void step_camera(const TrackTable& table, Index frame, const Structure& points,
                 const VectorF& weights, float stiffness, Camera& camera);

enum class PointStep {
  algebraic,  ///< Minimises the linearised error, which needs no good start.
  geometric,
  measure,  ///< Moves nothing.
};

/// Moves the points towards what `cameras` see from frame `first` on, within the plane Z = 0 if
/// `flat`. Returns each track's summed squared error, as the step predicts it.
VectorF step_points(const TrackTable& table, Index first, std::span<const Camera> cameras,
                    PointStep kind, bool flat, Structure& points);

}  // namespace lnrsi

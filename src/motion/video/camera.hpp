#pragma once

#include "motion/video/cells.hpp"

namespace lnrsi {

/// The scene's own motion in one frame, and what it leaves unexplained.
struct CameraFit {
  MatrixF trajectories;  ///< Those that the cells would have as parts of the scene.
  VectorF straying;      ///< From those, in pixels a frame.
  float noise = 0;       ///< How far neighbouring trajectories usually differ by chance.
};

/// The trajectories of a still scene lie near a subspace of smooth fields, and whatever stands out
/// in depth adds one direction to it. The first `ahead` columns run forwards in time. A camera
/// at rest sees neither, so that no large object can pass for them.
[[nodiscard]] CameraFit fit_camera(const Cells& cells, const MatrixF& trajectories, Index ahead,
                                   bool is_at_rest);

}  // namespace lnrsi

#pragma once

#include "motion/video/cells.hpp"

namespace lnrsi {

/// The weight of the picture's middle, where objects tend to be. Its rim has 1.
inline constexpr float kMiddleWeight = 0.025F;

/// Motion that changes smoothly across the picture, as that of the ground and walls does.
struct SmoothField {
  MatrixF speeds;   ///< At each cell.
  float noise = 0;  ///< What it usually leaves of the step between neighbours.
  float slope = 0;  ///< Its own usual step between neighbours.
};

/// 0 in the middle of the picture and 1 in its corners, which are the likeliest to be scenery.
[[nodiscard]] Eigen::ArrayXf outwardness(const Cells& cells);

/// The field that most of the picture's rim follows, for a row of speeds at each cell.
[[nodiscard]] SmoothField fit_field(const Cells& cells, const MatrixF& speeds);

}  // namespace lnrsi

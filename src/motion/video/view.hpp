#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "motion/video/cells.hpp"

namespace lnrsi {

/// A cell's trajectory runs this many frames each way.
inline constexpr int kReach = 3;

/// Where the cells of one frame go, up to the ends of the shot.
struct Trajectories {
  int ahead = 0;  ///< The number of frames that they reach each way.
  int behind = 0;
  /// For each cell and gap (1, 2, 3, -1, -2, -3), its x and y displacement for each frame.
  MatrixF speeds;

  [[nodiscard]] int reach(int way) const { return way > 0 ? ahead : behind; }
  [[nodiscard]] Place displacement(Index cell, int gap) const {
    return std::abs(gap) * speeds.row(cell).segment<2>(2 * (gap > 0 ? gap - 1 : ahead - gap - 1));
  }
};

/// All that is known of one frame. Each step of the pipeline fills the next few fields.
struct View {
  Index index = 0;
  WorkingPicture picture;
  Cells cells;
  Flow ahead;   ///< Empty in the last frame of a shot.
  Flow behind;  ///< Empty in the first, and dropped once no trajectory needs it.

  bool starts_shot = true;
  /// The share of each cell that flows into each of the next frame's.
  SparseRows onward;
  /// For each step of `ahead`, how far from its start the flow back ends, in pixels.
  std::vector<std::uint8_t> misses;

  /// How unlike itself each cell looks where the flow carries it: ahead, and behind.
  MatrixF flow_errors;

  Trajectories traced;  ///< Along the flow.
  Trajectories scene;   ///< As they would be if nothing moved.
  VectorF defiance;     ///< From 0 to 1: how far the one strays from the other.
  VectorF evidence;     ///< The same, as far as the cell's pixels bear it out.
  MatrixF velocities;   ///< Against the scene.

  /// From 0 to 1, once evidence has spread. A cell moves if this is above one half.
  VectorF moving;
  std::vector<int> objects;  ///< The number of each cell's object, or 0.
};

using Views = std::deque<View>;

/// Consecutive frames of one shot.
using Window = std::vector<View*>;

}  // namespace lnrsi

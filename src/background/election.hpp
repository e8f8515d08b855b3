#pragma once

#include "background/sketch.hpp"

namespace lnrsi {

struct Election {
  /// Sketches x cells: from 0 to 1, how like the background each sketch is there, in any light.
  Plane likeness;
  /// Sketches x cells: 1 where a sketch shows its other face, as a blinking lamp does.
  Plane blinking;
  Plane textures;  ///< The variance of the background's levels around each cell.
};

/// Chooses each place's background. It is the look that recurs most, unless another one that lasts
/// shows it to be an object, by joining the surroundings where the first has an outline.
///
/// The first sketch counts for more in the cells where `memory` has a finite value.
[[nodiscard]] Election elect_background(const Sketches& sketches, const Plane& memory);

}  // namespace lnrsi

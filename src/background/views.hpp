#pragma once

#include <vector>

#include "background/election.hpp"
#include "background/lighting.hpp"

namespace lnrsi {

struct Views {
  /// Sketches x cells: from 0 to 1, how surely the background is in view.
  Plane weights;
  std::vector<Plane> backgrounds;  ///< What each sketch would be with nothing before it.
  /// For the next window: how far each cell strays when in view, as a mean square. It is infinite
  /// where a remembered background has been hidden all through this window, and is to be forgotten.
  Plane memory;
};

/// A place is in view while it strays from the lit background about as little as it ever does. So
/// all of a rippling pond is, but no object on a road, however busy. `memory` may be empty.
[[nodiscard]] Views find_views(const Sketches& sketches, const Election& election,
                               const Lighting& lighting, const Plane& memory);

}  // namespace lnrsi

#pragma once

#include <vector>

#include "background/sketch.hpp"

namespace lnrsi {

/// The share of the light that this scene's darkest shadows leave; 1 if it has none. A shadow lets
/// the background's texture through and a dark object does not, which one pixel cannot tell but all
/// the window's together can.
[[nodiscard]] float darkest_shadow(const Sketches& sketches, const std::vector<Plane>& backgrounds);

}  // namespace lnrsi

#pragma once

#include <vector>

#include "lnrsi/frame.hpp"

namespace lnrsi {

/// How far each pixel moves to reach its place in another frame: x and y side by side.
struct Flow {
  ImageShape shape;
  std::vector<float> steps;  ///< Empty if there is no other frame.
};

/// What the core needs of an image library. Both may run on several threads at once.
struct Optics {
  Frame (*resize)(const Frame& frame, ImageShape shape);
  /// Between grey frames. `guess`, unless empty, offers each pixel a step to try.
  Flow (*flow)(const Frame& from, const Frame& to, const Flow& guess);
};

}  // namespace lnrsi

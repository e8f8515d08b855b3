#pragma once

#include "background/sketch.hpp"

namespace lnrsi {

inline constexpr int kMostLightingCurves = 7;

/// How the background changes over a window: each pixel follows a combination of these curves.
struct Lighting {
  MatrixF curves;     ///< Frames x curves. The first is the gain, and some may follow shake.
  VectorF variances;  ///< Of each curve's coefficient over the pixels.
};

/// The low-rank part's left factor, by robust PCA of a sample of places. `likeness` is that of
/// each sketch and cell to the background; what is unlike it counts as missing.
[[nodiscard]] Lighting learn_lighting(const Window& window, const Sketches& sketches,
                                      const Plane& likeness);

}  // namespace lnrsi

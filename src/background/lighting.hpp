#pragma once

#include <deque>

#include "lnrsi/frame.hpp"

namespace lnrsi {

/// Consecutive frames of one size.
using Window = std::deque<Frame>;

inline constexpr int kMostLightingCurves = 5;

/// How the background changes over a window: each pixel follows a combination of these curves.
struct Lighting {
  MatrixF curves;        ///< Frames x curves. The first is the overall gain.
  VectorF variances;     ///< Of each curve's coefficient over the pixels.
  float brightness = 0;  ///< The level of the scene's bright parts.
};

/// The low-rank part's left factor, by robust PCA of a sample of the pixels.
[[nodiscard]] Lighting learn_lighting(const Window& window);

}  // namespace lnrsi

#pragma once

#include <optional>

#include "background/window.hpp"

namespace lnrsi {

/// What a window's background looks like, and how it strays from that.
struct Scene {
  MatrixF curves;  ///< Frames x curves.
  /// For each curve in turn, the picture's rows of coefficients, channel by channel.
  MatrixF coefficients;
  Plane whitening;  ///< See whiten_scatter().
  Plane memory;     ///< See Views.
  float darkest_shadow = 1;
  /// The user's threshold in levels, or 0, and the factor by which it narrows the usual tolerances.
  float least_change = 0;
  float tolerance = 1;
  /// About the least change that counts at a typical pixel, in the user's levels.
  double threshold = 0;
};

[[nodiscard]] double scene_bytes(ImageShape shape, int channels);

/// Replaces the last window's scene, if any, and reuses its storage.
void learn_scene(const Window& window, std::optional<double> threshold, Scene& scene);

}  // namespace lnrsi

#pragma once

#include <optional>

#include "background/lighting.hpp"

namespace lnrsi {

/// Each pixel is fitted to this many frames, spread evenly over the window.
inline constexpr int kSceneSamples = 64;
/// The window is cut into this many spans, to tell what keeps recurring from what passes by.
inline constexpr int kSceneSpans = 8;

/// What a window's background looks like, and how it strays from that.
struct Scene {
  MatrixF curves;        ///< Frames x curves.
  MatrixF coefficients;  ///< Curves x a frame's values. Their product is the background.
  /// For each of a frame's values, half its residual in every sample. Sample s is from the span
  /// s % kSceneSpans.
  RowMatrix<std::int8_t> residuals;
  std::vector<std::uint8_t> thresholds;  ///< For each pixel.
  int least_threshold = 0;
};

[[nodiscard]] double scene_bytes(const Frame& frame);

/// Completes the low-rank part by a robust regression of every pixel on the lighting curves.
/// Reuses the scene's storage.
void learn_scene(const Window& window, std::optional<double> threshold, Scene& scene);

}  // namespace lnrsi

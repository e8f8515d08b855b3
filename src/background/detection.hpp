#pragma once

#include "background/scene.hpp"

namespace lnrsi {

/// Draws the background of frame `time` of the scene's window over a frame of the same size.
void render_background(const Scene& scene, Index time, Frame& background);

/// A mask with 255 where the frame differs from its background in a way that does not recur.
[[nodiscard]] Frame detect_foreground(const Scene& scene, const Frame& frame,
                                      const Frame& background);

}  // namespace lnrsi

#pragma once

#include "background/scene.hpp"
#include "background/smoothing.hpp"

namespace lnrsi {

/// Weighs frame `time` of the window against its background, which it draws over `background`.
/// Both results are where the scene is, not where the shaken frame has it.
///
/// A pixel is background if it fits that as it is, within the pixel's own noise, or under other
/// light, such as a shadow. Texture that it shares with the background speaks for either, and
/// texture that has gone speaks against. A boundary is cheap along an edge that only the frame has.
void weigh_evidence(const Window& window, const Scene& scene, Index time, LabelField& field,
                    Frame& background);

}  // namespace lnrsi

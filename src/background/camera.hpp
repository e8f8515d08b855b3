#pragma once

#include "background/window.hpp"

namespace lnrsi {

/// Sets the window's shifts so that they undo the camera's shake, to the nearest pixel.
/// Returns false if the camera does not stay on one scene at all.
[[nodiscard]] bool steady_frames(Window& window);

}  // namespace lnrsi

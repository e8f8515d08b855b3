#pragma once

#include "motion/video/view.hpp"

namespace lnrsi {

/// The view's objects, pixel by pixel, at the video's size. Near an outline each pixel is a blend
/// of the cells around it that have its colour, and moves if they mostly do. Its own match in
/// the nearby frames has a say too, which counts where colour tells nothing.
[[nodiscard]] Frame outline_objects(const Views& views, Index position, ImageShape size);

}  // namespace lnrsi

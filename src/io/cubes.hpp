#pragma once

#include "io/contents.hpp"

namespace lnrsi::io {

/// Makes each pixel of a cube a point, row by row. The bands are its last axis, or its first with
/// `transpose`, or the pages of image files.
[[nodiscard]] Dataset to_pixels(Contents contents, Input::Format format, bool transpose);

/// Makes NaN of the pixels of a cube that are 0 in every band, as those outside a scene are.
void mark_blank_pixels(Dataset& pixels);

/// Names the other readings of an array that was taken for images, if it could as well be a cube.
void note_other_readings(Dataset& images, Input::Format format);

}  // namespace lnrsi::io

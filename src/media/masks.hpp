#pragma once

#include "motion/video/mask_stream.hpp"

namespace lnrsi::media {

/// Masks from the module's optical flow. `source` must outlive the stream.
[[nodiscard]] MaskStream stream_masks(const FrameSource& source, const MaskOptions& options);

/// The frame in colour, with each object of its mask tinted, outlined and numbered.
[[nodiscard]] Frame draw_mask(const Frame& frame, const Frame& mask);

}  // namespace lnrsi::media

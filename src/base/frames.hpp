#pragma once

#include <string>

#include "lnrsi/frame.hpp"

namespace lnrsi {

/// A size for messages, such as "320 wide by 240 high".
[[nodiscard]] std::string describe_size(ImageShape shape);

/// Whether a frame's 16-bit pixels will do without the 8-bit ones.
enum class Depth { eight_bits, either };

/// Refuses a frame that is empty, or whose pixels do not match its shape and channels.
void check_frame(const Frame& frame, Depth depth = Depth::eight_bits);

/// The same frames, each checked and required to be like the first. It polls for interrupts, and
/// `source` must outlive it.
[[nodiscard]] FrameSource checked_frames(const FrameSource& source,
                                         Depth depth = Depth::eight_bits);

}  // namespace lnrsi

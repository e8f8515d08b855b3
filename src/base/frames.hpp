#pragma once

#include <string>

#include "lnrsi/frame.hpp"

namespace lnrsi {

/// A size for messages, such as "320 wide by 240 high".
[[nodiscard]] std::string describe_size(ImageShape shape);

/// Refuses a frame that is empty, or whose pixels do not match its shape and channels.
void check_frame(const Frame& frame);

/// The same frames, each checked and required to be like the first. It polls for interrupts, and
/// `source` must outlive it.
[[nodiscard]] FrameSource checked_frames(const FrameSource& source);

}  // namespace lnrsi

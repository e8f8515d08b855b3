#pragma once

#include "lnrsi/frame.hpp"
#include "media/picture.hpp"

namespace lnrsi::media {

/// How the pictures of one video become frames. Its first picture decides.
struct FrameStyle {
  ImageShape shape;
  int channels = 1;
  double full = 0;  ///< The largest value of the first picture's type, or 1 for a type without one.
  double white = 0;  ///< The value on that scale that becomes 255.
  bool is_deep = false;
};

/// Pictures must be grey or RGB.
[[nodiscard]] FrameStyle frame_style(const Picture& first);
/// The deep pixels are a 16-bit file's own values, and other deep files' with `white` at 65535.
[[nodiscard]] Frame to_frame(Picture picture, const FrameStyle& style);

}  // namespace lnrsi::media

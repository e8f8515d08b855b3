#pragma once

#include <functional>
#include <optional>

#include "lnrsi/execution.hpp"
#include "lnrsi/frame.hpp"
#include "lnrsi/summary.hpp"

namespace lnrsi {

struct BackgroundOptions {
  /// Frames that share one low-rank model, at least 2. Memory grows with it. What stops stays
  /// foreground for at least this long, and then becomes background.
  int window = 200;
  /// The least change of a channel that counts as foreground, from 1 to 254 in 8-bit levels;
  /// restless pixels need more. Left empty, it follows each window's brightness and noise.
  std::optional<double> threshold;
  /// Weigh each pixel's evidence with its neighbours', which removes specks and fills holes.
  bool clean_masks = true;
  Execution execution;
};

/// One frame, taken apart. A 16-bit frame's background and foreground have deep_pixels only.
struct Separation {
  Index index = 0;  ///< The frame's number, from 0.
  Frame background;
  Frame foreground;  ///< The frame under the mask, black elsewhere.
  Frame mask;        ///< Grey: 255 is foreground and 0 is background.
};

/// Splits a fixed camera's video into a low-rank background and what moves before it.
///
/// `sink` gets every frame, in order. Both callbacks run on the calling thread. Memory does not
/// depend on the video's length. Throws InputError for fewer than two frames, mixed sizes,
/// or a camera that travels; it may shake.
/// The summary's settings include "frames", "height", "width" and "foreground_share".
Summary subtract_background(const FrameSource& source,
                            const std::function<void(const Separation&)>& sink,
                            const BackgroundOptions& options = {});

}  // namespace lnrsi

#include "base/frames.hpp"

#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi {

std::string describe_size(ImageShape shape) {
  return text(shape.width, " wide by ", shape.height, " high");
}

void check_frame(const Frame& frame, Depth depth) {
  if (frame.channels != 1 && frame.channels != 3) {
    throw InputError(text("a frame has ", frame.channels, " channels, but must have 1 or 3"));
  }
  const auto check_count = [&](Index values) {
    const auto [height, width] = frame.shape;
    if (height >= 1 && width >= 1 && values == height * width * frame.channels) return;
    throw InputError(text("a frame that is ", describe_size(frame.shape), " with ", frame.channels,
                          " channels cannot have ", values, " values"));
  };
  const bool is_deep = !frame.deep_pixels.empty();
  if (is_deep) check_count(std::ssize(frame.deep_pixels));
  if (!is_deep || depth == Depth::eight_bits) check_count(std::ssize(frame.pixels));
}

FrameSource checked_frames(const FrameSource& source, Depth depth) {
  return [&source, depth, first = Frame(), is_deep = false, number = Index{0}]() mutable {
    check_interrupt();
    std::optional<Frame> frame = source();
    if (!frame) return frame;
    check_frame(*frame, depth);
    if (++number == 1) {
      first = {frame->shape, frame->channels, {}};
      is_deep = !frame->deep_pixels.empty();
    }
    if (depth == Depth::either && is_deep == frame->deep_pixels.empty()) {
      throw InputError(text("frames must have one depth, but frame 1 has ", is_deep ? 16 : 8,
                            " bits and frame ", number, " has ", is_deep ? 8 : 16));
    }
    if (frame->shape != first.shape || frame->channels != first.channels) {
      throw InputError(text("frames must have one size, but frame ", number, " is ",
                            describe_size(frame->shape), " with ", frame->channels,
                            " channels and frame 1 is ", describe_size(first.shape), " with ",
                            first.channels));
    }
    return frame;
  };
}

}  // namespace lnrsi

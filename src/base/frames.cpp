#include "base/frames.hpp"

#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi {

std::string describe_size(ImageShape shape) {
  return text(shape.width, " wide by ", shape.height, " high");
}

void check_frame(const Frame& frame) {
  if (frame.channels != 1 && frame.channels != 3) {
    throw InputError(text("a frame has ", frame.channels, " channels, but must have 1 or 3"));
  }
  if (frame.shape.height < 1 || frame.shape.width < 1 ||
      std::ssize(frame.pixels) != frame.shape.height * frame.shape.width * frame.channels) {
    throw InputError(text("a frame that is ", describe_size(frame.shape), " with ", frame.channels,
                          " channels cannot have ", frame.pixels.size(), " values"));
  }
}

FrameSource checked_frames(const FrameSource& source) {
  return [&source, first = Frame(), number = Index{0}]() mutable {
    check_interrupt();
    std::optional<Frame> frame = source();
    if (!frame) return frame;
    check_frame(*frame);
    if (++number == 1) first = {frame->shape, frame->channels, {}};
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

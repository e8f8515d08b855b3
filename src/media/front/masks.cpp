#include "media/masks.hpp"

#include "base/job.hpp"
#include "media/backend.hpp"

namespace lnrsi {

MaskStream media::stream_masks(const FrameSource& source, const MaskOptions& options) {
  return {source, backend().optics, options};
}

Frame media::draw_mask(const Frame& frame, const Frame& mask) {
  return backend().draw_mask(frame, mask);
}

Summary segment_video(const FrameSource& source,
                      const std::function<void(const MaskedFrame&)>& sink,
                      const MaskOptions& options) {
  const Job job(options.execution);
  MaskStream stream = media::stream_masks(source, options);
  while (const std::optional<MaskedFrame> frame = stream.next()) sink(*frame);
  return stream.summary();
}

}  // namespace lnrsi

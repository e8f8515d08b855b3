#include "cli/mask_video.hpp"

#include "cli/frame_folder.hpp"
#include "io/footage.hpp"
#include "media/masks.hpp"

namespace lnrsi::cli {

Summary mask_video(const Path& input, const MaskOptions& options, const VideoPaths& paths,
                   Outputs& outputs, std::vector<std::string>& notes, TrackLog& log,
                   report::MaskSampler* sampler) {
  std::optional<FrameFolder> folder;
  if (!paths.masks.empty()) folder.emplace(outputs, paths.masks);
  const media::Video video = io::open_footage(input, notes);
  MaskStream stream = media::stream_masks(video.frames, options);
  // Masks come a window after their frames, which are cheaper to decode again than to keep.
  FrameSource again;
  if (sampler || !paths.overlay.empty()) {
    std::vector<std::string> repeated_notes;
    again = io::open_footage(input, repeated_notes).frames;
  }
  const FrameSource overlays = [&]() -> std::optional<Frame> {
    const std::optional<MaskedFrame> masked = stream.next();
    if (!masked) return std::nullopt;
    log.add(*masked);
    if (folder) folder->add(masked->mask);
    if (!again) return Frame{};
    const std::optional<Frame> frame = again();
    if (!frame || frame->shape != masked->mask.shape) {
      throw InputError(input.string() + " changed while it was being read");
    }
    Frame overlay = media::draw_mask(*frame, masked->mask);
    if (sampler) sampler->add(*masked, overlay);
    return overlay;
  };
  if (paths.overlay.empty()) {
    while (overlays()) continue;
  } else {
    media::write_video(outputs.stage(paths.overlay), overlays, video.frames_per_second);
  }
  if (folder) folder->finish();
  return stream.summary();
}

}  // namespace lnrsi::cli

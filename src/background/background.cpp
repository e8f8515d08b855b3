#include "lnrsi/background.hpp"

#include <algorithm>

#include "background/detection.hpp"
#include "background/masks.hpp"
#include "base/frames.hpp"
#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi {
namespace {

/// Frames separated at one time, spread over the threads.
constexpr Index kSeparationBatch = 8;
/// With fewer frames, an object may hide a place in most of them.
constexpr Index kFewFrames = 10;
/// More foreground than this suggests that the camera moves.
constexpr double kSuspectForeground = 0.3;

void check_background_options(const BackgroundOptions& options) {
  if (options.window < 2) {
    throw InputError(text("window is ", options.window, ", but must be 2 or more frames"));
  }
  if (options.threshold && !(*options.threshold >= 1 && *options.threshold <= 254)) {
    throw InputError(text("threshold is ", *options.threshold, ", but must be from 1 to 254"));
  }
}

/// Copies the frame under the mask over `part`, with black elsewhere. Returns the mask's area.
Index cut_out(const Frame& frame, const Frame& mask, Frame& part) {
  part = frame;
  const Index pixels = std::ssize(mask.pixels);
  Index area = 0;
  for (Index start = 0; start < pixels;) {
    const Index run = find_level(mask.pixels.data(), start, pixels, 255);
    std::fill_n(part.pixels.begin() + start * frame.channels, (run - start) * frame.channels, 0);
    start = find_level(mask.pixels.data(), run, pixels, 0);
    area += start - run;
  }
  return area;
}

/// Holds the latest window of frames. A video's last frames share theirs with earlier ones, so
/// that every model is learned on a full window.
class Separator {
 public:
  Separator(const std::function<void(const Separation&)>& sink, const BackgroundOptions& options)
      : sink_(sink), options_(options) {}

  void add(Frame frame) {
    frame.deep_pixels = {};
    if (std::ssize(window_) == options_.window) {
      window_.pop_front();
    } else {
      const double held = std::ssize(window_) + 3.0 * kSeparationBatch;
      require_memory(held * frame.pixels.size() + scene_bytes(frame),
                     text("a window of ", window_.size() + 1, " frames"),
                     "use a shorter window or smaller frames");
    }
    window_.push_back(std::move(frame));
    if (++frames_ - separated_ == options_.window) separate_pending();
  }

  Summary finish() {
    if (frames_ < 2) {
      throw InputError(text("a background needs at least 2 frames, but the video has ", frames_));
    }
    if (separated_ < frames_) separate_pending();
    const auto [height, width] = window_[0].shape;
    const double share = static_cast<double>(foreground_pixels_) / frames_ / height / width;
    summary_.set("frames", std::int64_t{frames_});
    summary_.set("height", std::int64_t{height});
    summary_.set("width", std::int64_t{width});
    summary_.set("window", std::int64_t{std::ssize(window_)});
    summary_.set("threshold", threshold_sum_ / frames_);
    summary_.set("foreground_share", share);
    if (foreground_pixels_ == 0) summary_.notes.emplace_back("nothing moves: every mask is empty");
    if (share > kSuspectForeground) {
      summary_.warnings.emplace_back("much of the picture is foreground; is the camera fixed?");
    }
    if (frames_ < kFewFrames) {
      summary_.warnings.push_back(
          text("only ", frames_, " frames: moving objects may be taken for background"));
    }
    return std::move(summary_);
  }

 private:
  void separate_pending() {
    {
      const Stage stage("learn the background", summary_);
      learn_scene(window_, options_.threshold, scene_);
    }
    threshold_sum_ += static_cast<double>(scene_.least_threshold) * (frames_ - separated_);
    std::vector<Separation> batch;
    while (separated_ < frames_) {
      batch.resize(std::min(kSeparationBatch, frames_ - separated_));
      std::vector<Index> counts(batch.size());
      {
        const Stage stage("find the foreground", summary_);
        parallel_for(std::ssize(batch),
                     [&](Index i) { counts[i] = separate(separated_ + i, batch[i]); });
      }
      for (const Separation& separation : batch) sink_(separation);
      for (const Index count : counts) foreground_pixels_ += count;
      separated_ += std::ssize(batch);
    }
  }

  /// Reuses the storage of `parts`, and returns the foreground's area.
  Index separate(Index index, Separation& parts) const {
    const Index time = index - (frames_ - std::ssize(window_));
    const Frame& frame = window_[time];
    parts.index = index;
    if (parts.background.pixels.empty()) parts.background = frame;
    render_background(scene_, time, parts.background);
    parts.mask = detect_foreground(scene_, frame, parts.background);
    if (options_.clean_masks) clean_mask(parts.mask);
    return cut_out(frame, parts.mask, parts.foreground);
  }

  const std::function<void(const Separation&)>& sink_;
  const BackgroundOptions& options_;
  Window window_;
  Scene scene_;
  Summary summary_;
  Index frames_ = 0;
  Index separated_ = 0;
  Index foreground_pixels_ = 0;
  double threshold_sum_ = 0;
};

}  // namespace

Summary subtract_background(const FrameSource& source,
                            const std::function<void(const Separation&)>& sink,
                            const BackgroundOptions& options) {
  const Job job(options.execution);
  check_background_options(options);
  const FrameSource frames = checked_frames(source);
  Separator separator(sink, options);
  while (std::optional<Frame> frame = frames()) separator.add(*std::move(frame));
  return separator.finish();
}

}  // namespace lnrsi

#include "lnrsi/background.hpp"

#include <algorithm>
#include <cmath>

#include "background/camera.hpp"
#include "background/separation.hpp"
#include "base/frames.hpp"
#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi {
namespace {

/// The most frames separated at one time.
constexpr int kMostWorkers = 16;
/// Each worker takes frames with this many pixels at a time, since threads are slow to meet.
constexpr Index kPixelsPerTurn = 500000;
/// Beside the window, frames are held while they are read and written.
constexpr double kPassingFrames = 10;
constexpr double kFramesPerWorker = 6;
constexpr std::string_view kTravelRemedy = "use lnrsi motion VIDEO --masks DIR";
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

/// Holds the latest window of frames. A video's last frames share theirs with earlier ones, so
/// that every model is learned on a full window.
class Separator {
 public:
  Separator(const std::function<void(const Separation&)>& sink, const BackgroundOptions& options)
      : sink_(sink), options_(options), workers_(std::min(kMostWorkers, thread_count())) {}

  void add(Frame frame) {
    if (!frame.deep_pixels.empty()) frame.pixels = std::vector<std::uint8_t>();
    if (window_.size() == options_.window) {
      window_.frames.pop_front();
    } else {
      require_room(frame);
    }
    window_.frames.push_back(std::move(frame));
    if (++frames_ - separated_ == options_.window) separate_pending();
  }

  Summary finish() {
    if (frames_ < 2) {
      throw InputError(text("a background needs at least 2 frames, but the video has ", frames_));
    }
    if (separated_ < frames_) separate_pending();
    const auto [height, width] = window_.shape();
    const double share = static_cast<double>(foreground_pixels_) / frames_ / height / width;
    summary_.set("frames", std::int64_t{frames_});
    summary_.set("height", std::int64_t{height});
    summary_.set("width", std::int64_t{width});
    summary_.set("window", std::int64_t{window_.size()});
    summary_.set("threshold", threshold_sum_ / frames_);
    summary_.set("foreground_share", share);
    summary_.set("shaken_frames", std::int64_t{shaken_frames_});
    if (foreground_pixels_ == 0) summary_.notes.emplace_back("nothing moves: every mask is empty");
    if (first_travel_) {
      summary_.warn(
          WarningKind::other,
          text("the camera moves, first in the window that starts at frame ", *first_travel_,
               ", and the masks are wrong while it does; ", kTravelRemedy));
    } else if (share > kSuspectForeground) {
      summary_.warn(WarningKind::other,
                    text(std::lround(100 * share),
                         "% of the picture is foreground; unless the scene is that "
                         "crowded, the video has cuts or its camera moves"));
    }
    if (frames_ < kFewFrames) {
      summary_.warn(WarningKind::other,
                    text("only ", frames_, " frames: moving objects may be taken for background"));
    }
    return std::move(summary_);
  }

 private:
  void require_room(const Frame& frame) const {
    const double frame_bytes =
        frame.pixels.size() + sizeof(std::uint16_t) * frame.deep_pixels.size();
    const double more =
        (kPassingFrames + kFramesPerWorker * workers_.size() + 3.0 * batch_size(frame.shape)) *
            frame_bytes +
        scene_bytes(frame.shape, frame.channels) +
        workers_.size() * FrameSeparator::bytes(frame.shape);
    const double all = more + window_.size() * frame_bytes;
    require_memory(all > memory_budget() ? all : more,
                   text("a window of frames ", describe_size(frame.shape), ", at frame ",
                        window_.size() + 1, ","),
                   "use a shorter window, smaller frames or fewer threads");
  }

  void separate_pending() {
    window_.scale = find_level_scale(window_.frames);
    window_.remembers = separated_ > 0;
    if (window_.remembers) window_.frames.push_front(std::move(last_background_));
    {
      const Stage stage("learn the background", summary_);
      if (!steady_frames(window_)) note_travel();
      learn_scene(window_, options_.threshold, scene_);
    }
    threshold_sum_ += scene_.threshold * (frames_ - separated_);
    while (separated_ < frames_) separate_batch();
    if (window_.remembers) window_.frames.pop_front();
  }

  /// A video that has been steady for a whole window is not thrown away for a later move.
  void note_travel() {
    if (separated_ == 0) {
      throw InputError(text("the camera moves, so there is no one background; ", kTravelRemedy));
    }
    if (!first_travel_) first_travel_ = separated_;
  }

  void separate_batch() {
    const Index count = std::min(batch_size(window_.shape()), frames_ - separated_);
    const Index first = separated_ - (frames_ - window_.size());
    batch_.resize(count);
    std::vector<Index> areas(count);
    {
      const Stage stage("find the foreground", summary_);
      parallel_for(std::ssize(workers_), [&](Index worker) {
        for (Index i = worker; i < count; i += std::ssize(workers_)) {
          areas[i] = workers_[worker].separate(window_, scene_, first + i, options_.clean_masks,
                                               batch_[i]);
        }
      });
    }
    for (Index i = 0; i < count; ++i) {
      batch_[i].index = separated_++;
      sink_(batch_[i]);
      foreground_pixels_ += areas[i];
      if (window_.shifts[first + i] != Shift()) ++shaken_frames_;
    }
    if (separated_ == frames_) last_background_ = batch_.back().background;
  }

  [[nodiscard]] Index batch_size(ImageShape shape) const {
    return std::ssize(workers_) * std::min(options_.window / 2 + Index{1},
                                           pieces_for(kPixelsPerTurn, shape.height * shape.width));
  }

  const std::function<void(const Separation&)>& sink_;
  const BackgroundOptions& options_;
  std::vector<FrameSeparator> workers_;
  std::vector<Separation> batch_;
  Window window_;
  Frame last_background_;
  Scene scene_;
  Summary summary_;
  Index frames_ = 0;
  Index separated_ = 0;
  Index foreground_pixels_ = 0;
  Index shaken_frames_ = 0;
  std::optional<Index> first_travel_;
  double threshold_sum_ = 0;
};

}  // namespace

Summary subtract_background(const FrameSource& source,
                            const std::function<void(const Separation&)>& sink,
                            const BackgroundOptions& options) {
  const Job job(options.execution);
  check_background_options(options);
  const FrameSource frames = checked_frames(source, Depth::either);
  Separator separator(sink, options);
  while (std::optional<Frame> frame = frames()) separator.add(*std::move(frame));
  return separator.finish();
}

}  // namespace lnrsi

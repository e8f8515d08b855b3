#include "motion/video/mask_stream.hpp"

#include <algorithm>
#include <string>

#include "base/frames.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "linalg/sparse.hpp"
#include "motion/video/cell_graph.hpp"
#include "motion/video/evidence.hpp"
#include "motion/video/following.hpp"
#include "motion/video/outline.hpp"

namespace lnrsi {
namespace {

/// Evidence spreads within this many frames. Those in the margins only inform the others.
constexpr Index kWindowFrames = 44;
constexpr Index kMarginFrames = 6;
constexpr Index kFramesPerBatch = 8;
/// The views of a window, its graph and the search behind that.
constexpr double kWindowBytes = 120e6;

/// A stage whose progress also tells how far into the video it is.
class VideoStage {
 public:
  VideoStage(const std::string& name, Index frame, Summary& summary)
      : timed_(name, summary), shown_(text("frame ", frame + 1, ": ", name), unused_) {}

 private:
  Summary unused_;
  Stage timed_;
  Stage shown_;
};

}  // namespace

MaskStream::MaskStream(const FrameSource& source, const Optics& optics, const MaskOptions& options)
    : source_(checked_frames(source)),
      optics_(optics),
      options_(options),
      numbering_(options.k),
      follower_(options.points) {
  if (options.k && *options.k < 1)
    throw InputError(text("k is ", *options.k, ", but must be 1 or more"));
  if (options.points < 1) {
    throw InputError(text("the number of points is ", options.points, ", but must be 1 or more"));
  }
}

void MaskStream::read_batch() {
  const Index first = std::ssize(views_);
  {
    const VideoStage stage("read", frames_read_, summary_);
    std::vector<Frame> frames;
    while (!has_ended_ && std::ssize(frames) < kFramesPerBatch) {
      std::optional<Frame> frame = source_();
      has_ended_ = !frame;
      if (has_ended_) break;
      size_ = frame->shape;
      require_memory(kWindowBytes + 6.0 * kFramesPerBatch * size_.height * size_.width,
                     text("finding what moves in frames ", describe_size(size_)),
                     "allow more memory");
      frames.push_back(std::move(*frame));
      views_.emplace_back().index = frames_read_++;
    }
    if (frames_read_ < 2) {
      throw InputError(text("motion needs at least 2 frames, but the video has ", frames_read_));
    }
    parallel_for(std::ssize(frames), [&](Index i) {
      views_[first + i].picture = WorkingPicture(optics_.resize(frames[i], working_shape(size_)));
    });
  }
  find_flows_and_cells(first);
  const VideoStage stage("evidence", frames_read_ - 1, summary_);
  const Index first_pair = std::max<Index>(first, 1);
  parallel_for(std::ssize(views_) - first_pair,
               [&](Index i) { link_views(views_[first_pair + i - 1], views_[first_pair + i]); });
  const Index traceable = std::ssize(views_) - (has_ended_ ? 0 : kReach);
  parallel_for(traceable - traced_, [&](Index i) {
    trace_cells(views_, traced_ + i);
    weigh_evidence(views_, traced_ + i);
  });
  traced_ = traceable;
  for (Index t = 0; t < traced_ - kReach; ++t) views_[t].behind = {};
}

void MaskStream::find_flows_and_cells(Index first) {
  const VideoStage stage("flow", frames_read_ - 1, summary_);
  // Each flow starts from the one before it, which keeps hold of a fast camera.
  const auto follow = [&](bool is_ahead) {
    const Flow none;
    for (Index t = std::max<Index>(first, 1); t < std::ssize(views_); ++t) {
      const Frame earlier = views_[t - 1].picture.reduced();
      const Frame later = views_[t].picture.reduced();
      if (is_ahead) {
        views_[t - 1].ahead = optics_.flow(earlier, later, t > 1 ? views_[t - 2].ahead : none);
      } else {
        views_[t].behind = optics_.flow(later, earlier, views_[t - 1].behind);
      }
      check_interrupt();
    }
  };
  parallel_for(2 + std::ssize(views_) - first, [&](Index task) {
    if (task < 2) return follow(task == 0);
    View& view = views_[first + task - 2];
    view.cells = find_cells(view.picture);
    view.flow_errors.setZero(view.cells.count(), 2);
  });
}

Index MaskStream::frames_in_shot() const {
  if (views_.empty()) return 0;
  return std::find_if(views_.begin() + 1, views_.end(),
                      [](const View& view) { return view.starts_shot; }) -
         views_.begin();
}

void MaskStream::decide_window() {
  const bool shot_is_over = given_ > 0 && views_[given_ - 1].ahead.steps.empty();
  const Index dropped = shot_is_over ? given_ : std::max<Index>(given_ - kMarginFrames, 0);
  views_.erase(views_.begin(), views_.begin() + dropped);
  decided_ = given_ -= dropped;
  traced_ -= dropped;
  while (!has_ended_ && traced_ < std::min(kWindowFrames, frames_in_shot() + 1)) read_batch();
  if (views_.empty()) return;

  Window window;
  // The last frames of a shot are not worth a window of their own.
  const Index length = frames_in_shot() <= traced_ ? frames_in_shot() : kWindowFrames;
  for (Index t = 0; t < length; ++t) window.push_back(&views_[t]);
  decided_ = length - (window.back()->ahead.steps.empty() ? 0 : kMarginFrames);
  if (given_ == 0) {
    ++shots_;
    background_ = numbering_.start_shot();
  }
  const Index frame = views_[given_].index;
  Graph links;
  {
    const VideoStage stage("graph", frame, summary_);
    take_over(links, link_cells(window, options_.seed));
    spread_evidence(window, links, given_);
  }
  const VideoStage stage("objects", frame, summary_);
  numbering_.number(window, find_bodies(window, links, given_), given_, decided_);
}

void MaskStream::outline_batch() {
  const VideoStage stage("outlines", views_[given_].index, summary_);
  ready_.resize(std::min(kFramesPerBatch, decided_ - given_));
  parallel_for(std::ssize(ready_), [&](Index i) {
    ready_[i] = {views_[given_ + i].index, shots_ - 1, outline_objects(views_, given_ + i, size_)};
  });
  for (MaskedFrame& frame : ready_) {
    const View& view = views_[given_++];
    frame.points =
        follower_.follow(view, frame.mask, view.ahead.steps.empty() ? nullptr : &views_[given_]);
    for (TrackedPoint& point : frame.points) {
      if (point.label == 0) point.label = background_;
    }
    moving_pixels_ += std::ssize(frame.mask.pixels) - std::ranges::count(frame.mask.pixels, 0);
  }
}

std::optional<MaskedFrame> MaskStream::next() {
  if (ready_.empty() && given_ == decided_) decide_window();
  if (ready_.empty() && given_ < decided_) outline_batch();
  if (ready_.empty()) return std::nullopt;
  MaskedFrame frame = std::move(ready_.front());
  ready_.pop_front();
  return frame;
}

Summary MaskStream::summary() const {
  Summary summary = summary_;
  const double share = moving_pixels_ / frames_read_ / size_.height / size_.width;
  summary.set("objects", std::int64_t{numbering_.objects()});
  summary.set("shots", std::int64_t{shots_});
  summary.set("foreground_share", share);
  if (options_.k && numbering_.objects() + 1 < *options_.k) {
    summary.warn(WarningKind::groups, text("only ", numbering_.objects() + 1, " of the ",
                                           *options_.k, " groups asked for could be told apart"));
  }
  if (2 * shots_ > frames_read_) {
    summary.warn(
        WarningKind::groups,
        "most frames have nothing in common with the next, so little could be followed; check "
        "their order");
  }
  if (numbering_.has_reused_numbers()) {
    summary.notes.emplace_back(
        "a mask holds numbers up to 255, so those of objects long gone were used again");
  }
  return summary;
}

}  // namespace lnrsi

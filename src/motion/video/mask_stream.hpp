#pragma once

#include <deque>
#include <optional>

#include "lnrsi/masks.hpp"
#include "motion/video/numbering.hpp"
#include "motion/video/points.hpp"

namespace lnrsi {

/// segment_video(), a frame at a time. It reads about one window ahead, within the caller's job.
class MaskStream {
 public:
  /// `source` must outlive this.
  MaskStream(const FrameSource& source, const Optics& optics, const MaskOptions& options);

  /// Gives no value after the last frame.
  [[nodiscard]] std::optional<MaskedFrame> next();
  /// Complete once next() has given no value.
  [[nodiscard]] Summary summary() const;

 private:
  void read_batch();
  void find_flows_and_cells(Index first);
  [[nodiscard]] Index frames_in_shot() const;
  void decide_window();
  void outline_batch();

  FrameSource source_;
  Optics optics_;
  MaskOptions options_;
  Numbering numbering_;
  PointFollower follower_;
  Summary summary_;

  ImageShape size_;
  bool has_ended_ = false;
  Index frames_read_ = 0;
  /// In order: some that were given out, some that are decided, some traced, and the rest.
  Views views_;
  Index given_ = 0;
  Index decided_ = 0;
  Index traced_ = 0;
  std::deque<MaskedFrame> ready_;

  Index shots_ = 0;
  int background_ = 0;
  double moving_pixels_ = 0;
};

}  // namespace lnrsi

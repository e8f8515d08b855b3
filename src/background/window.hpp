#pragma once

#include <deque>
#include <vector>

#include "lnrsi/frame.hpp"

namespace lnrsi {

/// Height x width.
using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// As std::min and std::max, whose references keep a loop from being vectorised.
[[gnu::always_inline]] inline float smaller(float a, float b) { return a < b ? a : b; }
[[gnu::always_inline]] inline float larger(float a, float b) { return a > b ? a : b; }

/// What is allowed for as a share of the brightness stops growing here. Only 16-bit frames pass it.
inline constexpr float kBrightLevel = 255;

/// The model works in levels, like those of a well exposed 8-bit camera. A frame's own value is
/// black + step * level.
struct LevelScale {
  float black = 0;
  float step = 1;
  /// The levels in one that the user counts: 1 in 8 bits, and a 255th or so of a deeper range.
  float per_user_level = 1;
};

/// The scene's pixel (x, y) is at (x + right, y + down) in the frame.
struct Shift {
  Index right = 0;
  Index down = 0;
  bool operator==(const Shift&) const = default;
};

/// Sets the margins of a plane of the scene that a frame with this shift does not show.
template <typename AnyPlane>
void fill_unseen(AnyPlane& plane, Shift shift, typename AnyPlane::Scalar value) {
  const Index cols = std::min(std::abs(shift.right), plane.cols());
  const Index rows = std::min(std::abs(shift.down), plane.rows());
  plane.middleCols(shift.right > 0 ? plane.cols() - cols : 0, cols).setConstant(value);
  plane.middleRows(shift.down > 0 ? plane.rows() - rows : 0, rows).setConstant(value);
}

/// The levels of `count` pixels of row y from `left`, with each channel `stride` after the last.
/// The frame's edge is repeated outwards.
void read_levels(const Frame& frame, LevelScale scale, Index y, Index left, Index count,
                 float* levels, Index stride);
/// The reverse, for a whole row, in the frame's own depth.
void write_levels(const float* levels, Index stride, LevelScale scale, Index y, Frame& frame);

/// Calls work() on the frame's values in their own depth.
template <typename AnyFrame, typename Work>
auto with_values(AnyFrame& frame, const Work& work) {
  return frame.deep_pixels.empty() ? work(frame.pixels) : work(frame.deep_pixels);
}

/// Consecutive frames of one size and depth.
struct Window {
  std::deque<Frame> frames;
  /// Whether the first frame is the background that the last window ended with.
  bool remembers = false;
  LevelScale scale;
  std::vector<Shift> shifts;  ///< For each frame.
  /// Frames x 2 if the camera shakes, or else x 0: the parts of a pixel that the shifts leave.
  MatrixF fractions;

  [[nodiscard]] Index size() const { return std::ssize(frames); }
  [[nodiscard]] ImageShape shape() const { return frames[0].shape; }
  [[nodiscard]] int channels() const { return frames[0].channels; }

  /// As read_levels(), at the scene's place (x, y).
  void read(Index time, Index y, Index x, Index count, float* levels, Index stride) const {
    const auto [right, down] = shifts[time];
    read_levels(frames[time], scale, y + down, x + right, count, levels, stride);
  }
};

/// A level is about the size of 16-bit frames' noise, whatever range their values use. Dim 8-bit
/// frames get smaller levels too.
[[nodiscard]] LevelScale find_level_scale(const std::deque<Frame>& frames);

}  // namespace lnrsi

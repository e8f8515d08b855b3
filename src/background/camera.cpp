#include "background/camera.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "background/sketch.hpp"
#include "background/slopes.hpp"
#include "base/job.hpp"
#include "base/spread.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// How far the camera may shake, in cells.
constexpr Index kShakeReach = 8;
/// A part of the picture is on a shift's side if its agreement gains this much by it.
constexpr float kClearGain = 0.02F;
/// A frame is in its place once it agrees with the reference this share as well as that does
/// itself.
constexpr float kPlacedShare = 0.35F;
/// Frames far apart that agree this well were taken from one place, or show something in common.
constexpr float kSameView = 0.25F;
constexpr float kSameScene = 0.15F;
/// A camera shakes if it is out of place in this share of the frames.
constexpr double kShakenShare = 0.15;
/// The camera's speed is measured over at most this many frames, so that it stays within reach.
constexpr Index kLongestStep = 4;
/// A camera travels if it gets this share of the picture away, by a path at most this winding.
constexpr double kFarShare = 0.1;
constexpr double kWindingPath = 3;
constexpr Index kComparedFrames = 24;

struct Placing {
  Shift shift;
  /// Most of the picture asks for it. What moves in only a part is an object.
  bool is_shared = false;
  bool fits_well = false;
  Eigen::Vector2f fraction;  ///< What is left of the shift, right and down.
};

/// Finds where frames lie against one of them, first among cells and then among pixels.
class Aligner {
 public:
  Aligner(const Window& window, Index reference)
      : window_(window),
        grid_(grid_for(window.shape())),
        coarse_(cell_slopes(window, reference, 0)),
        fine_(pixel_slopes(reference, {}, 0)),
        perfect_(fine_.agreement(fine_)),
        chance_(fine_.chance_agreements()) {}

  [[nodiscard]] Placing place(Index time) const {
    const Slopes unmoved = pixel_slopes(time, {}, 1);
    const Plane before = unmoved.agreements(fine_);
    if (before.mean() > kPlacedShare * perfect_ && unmoved.best_shift(fine_) == Shift()) {
      return {.fraction = unmoved.peak_offset(fine_)};
    }
    const Shift cells = cell_slopes(window_, time, kShakeReach).best_shift(coarse_);
    const Shift rough{cells.right * grid_.side, cells.down * grid_.side};
    const Slopes moved = pixel_slopes(time, rough, grid_.side / 2 + 1);
    const Shift rest = moved.best_shift(fine_);
    const Plane after = moved.agreements(fine_, rest);
    const Index in_favour = (after > (before + kClearGain).max(chance_)).count();
    const Shift shift{rough.right + rest.right, rough.down + rest.down};
    return {shift, 2 * in_favour > after.size(), after.mean() > kPlacedShare * perfect_,
            pixel_slopes(time, shift, 1).peak_offset(fine_)};
  }

  [[nodiscard]] static Slopes cell_slopes(const Window& window, Index time, Index reach) {
    const Grid grid = grid_for(window.shape());
    const Plane sketch = sketch_frame(window, time);
    return {{grid.rows, grid.cols}, reach, 1, [&](Index y, Index x, Index count, float* out) {
              const float* const row =
                  &sketch(sketch.rows() / 2, std::clamp<Index>(y, 0, grid.rows - 1) * grid.cols);
              for (Index i = 0; i < count; ++i)
                out[i] = row[std::clamp<Index>(x + i, 0, grid.cols - 1)];
            }};
  }

 private:
  [[nodiscard]] Slopes pixel_slopes(Index time, Shift shift, Index reach) const {
    Plane levels;
    return {window_.shape(), reach, 1 + grid_.side / 6,
            [&](Index y, Index x, Index count, float* out) {
              levels.resize(window_.channels(), count);
              read_levels(window_.frames[time], window_.scale, y + shift.down, x + shift.right,
                          count, levels.data(), count);
              std::copy_n(&levels(levels.rows() / 2, 0), count, out);
            }};
  }

  const Window& window_;
  Grid grid_;
  Slopes coarse_;
  Slopes fine_;
  float perfect_;
  Plane chance_;
};

/// The agreement of each pair of these frames, as they are shifted; 0 for those close in time.
MatrixF lasting_agreements(const Window& window, const std::vector<Index>& times) {
  const Index count = std::ssize(times);
  std::vector<std::optional<Slopes>> slopes(count);
  parallel_for(count, [&](Index i) { slopes[i] = Aligner::cell_slopes(window, times[i], 0); });
  MatrixF pairs = MatrixF::Zero(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = i + pieces_for(count, 3); j < count; ++j) {
      pairs(i, j) = pairs(j, i) = slopes[i]->agreement(*slopes[j]);
    }
  }
  return pairs;
}

/// A shaking camera's frames all take their best shift. A steady one's need good reason to.
void align_frames(Window& window, Index reference) {
  const Aligner aligner(window, reference);
  std::vector<Placing> placings(window.size());
  parallel_for(window.size(), [&](Index t) { placings[t] = aligner.place(t); });
  const bool shakes =
      std::ranges::count_if(placings, &Placing::is_shared) > kShakenShare * window.size();
  std::vector<Index> rights;
  std::vector<Index> downs;
  for (const auto& [shift, is_shared, fits_well, fraction] : placings) {
    const bool taken = shakes || (is_shared && fits_well);
    rights.push_back(taken ? shift.right : 0);
    downs.push_back(taken ? shift.down : 0);
  }
  const Shift usual{median_of(rights), median_of(downs)};
  window.fractions.resize(window.size(), shakes ? 2 : 0);
  for (Index t = 0; t < window.size(); ++t) {
    window.shifts[t] = {rights[t] - usual.right, downs[t] - usual.down};
    if (shakes) window.fractions.row(t) = placings[t].fraction;
  }
}

/// How far the picture as a whole moves from each of these frames to the next: right and down.
Matrix moves_between(const Window& window, const std::vector<Index>& times) {
  Matrix moves(std::ssize(times) - 1, 2);
  parallel_for(moves.rows(), [&](Index i) {
    const Index gap = times[i + 1] - times[i];
    const Index step = std::min(gap, kLongestStep);
    const Placing placing = Aligner(window, times[i]).place(times[i] + step);
    moves.row(i) << placing.shift.right, placing.shift.down;
    moves.row(i) *= placing.is_shared ? static_cast<double>(gap) / step : 0;
  });
  return moves;
}

/// Whether the picture gets far, as neither a shaking camera's nor a swaying branch's does.
bool gets_far(const Matrix& moves, ImageShape shape) {
  const double far = kFarShare * std::max(shape.height, shape.width);
  return moves.colwise().sum().norm() >= std::max(far, moves.rowwise().norm().sum() / kWindingPath);
}

}  // namespace

bool steady_frames(Window& window) {
  const std::vector<Shift> none(window.size());
  window.shifts = none;
  window.fractions.resize(window.size(), 0);
  const std::vector<Index> times = spread_indices(window.size() - 1, kComparedFrames);
  const MatrixF unshifted = lasting_agreements(window, times);
  Index clearest = 0;
  const float agreement = unshifted.rowwise().maxCoeff().maxCoeff(&clearest);
  const Matrix moves = agreement < kSameView ? moves_between(window, times) : Matrix(0, 2);
  const bool keeps_moving = 2 * (moves.array() != 0).rowwise().any().count() > moves.rows();
  if (keeps_moving && gets_far(moves, window.shape())) return false;
  if (!keeps_moving && agreement < kSameScene) return true;  // There is nothing to hold on to.

  align_frames(window, times[clearest]);
  const MatrixF shifted = window.shifts == none ? unshifted : lasting_agreements(window, times);
  if (shifted.sum() < unshifted.sum()) {  // The shifts followed an object.
    window.shifts = none;
    window.fractions.resize(window.size(), 0);
  }
  return !keeps_moving || shifted.maxCoeff() >= kSameScene;
}

}  // namespace lnrsi

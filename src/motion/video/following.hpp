#pragma once

#include "motion/video/view.hpp"

// Cells along the flow.
namespace lnrsi {

/// Levels of colour by which a warp may err without meaning anything.
inline constexpr float kWarpNoise = 3;

/// Links a view's cells to those of the next. At a cut, drops the flows between them instead.
void link_views(View& earlier, View& later);

/// Traces the trajectories of one view's cells. The views within their reach must be linked.
void trace_cells(Views& views, Index position);

/// Calls visit(cell, place, pixel) for one pixel under each step of a flow, in the same order.
void for_each_sample(const View& view, const auto& visit) {
  const auto [height, width] = view.picture.shape();
  for (Index y = 0; y < height; y += kFlowStride) {
    for (Index x = 0; x < width; x += kFlowStride) {
      visit(view.cells.of_pixel[y * width + x], Place(x, y), y * width + x);
    }
  }
}

/// The frame, counted from this one, in which a cell has strayed far enough for its pixels to tell.
[[nodiscard]] int telling_gap(const View& view, Index cell, int way);

/// The mean difference in colour between each cell's pixels and those that they are taken to be.
class WarpErrors {
 public:
  explicit WarpErrors(Index cells) : sums_(Eigen::Array4Xf::Zero(4, cells)) {}

  void add(Index cell, const Colour& here, const Colour& there) {
    sums_.col(cell) += (there - here).abs() + Colour(0, 0, 0, 1);
  }
  [[nodiscard]] Eigen::ArrayXf means() const {
    return (sums_.row(0) + (sums_.row(1) + sums_.row(2)) / 2) / sums_.row(3).max(1);
  }

 private:
  Eigen::Array4Xf sums_;
};

}  // namespace lnrsi

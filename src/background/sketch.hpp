#pragma once

#include <vector>

#include "background/window.hpp"

namespace lnrsi {

/// Square cells of pixels, numbered row by row. The last ones may reach past the picture.
struct Grid {
  Index side = 1;
  Index rows = 0;
  Index cols = 0;

  [[nodiscard]] Index cells() const { return rows * cols; }
  [[nodiscard]] Index cell_at(Index y, Index x) const { return y / side * cols + x / side; }
};

[[nodiscard]] Grid grid_for(ImageShape shape);

/// Channels x cells: the mean level of each cell's pixels.
[[nodiscard]] Plane sketch_frame(const Window& window, Index time);

/// Small copies of frames from all over a window, on which it is decided what is background.
struct Sketches {
  Grid grid;
  std::vector<Index> times;  ///< Ascending, from the first frame to the last.
  std::vector<Plane> levels;
  /// Sketches x cells: 1, or nearly 0 where a shaken frame does not reach.
  Plane coverage;

  [[nodiscard]] Index count() const { return std::ssize(times); }
};

[[nodiscard]] Sketches sketch_window(const Window& window);

/// Replaces each cell by the mean of the 3 x 3 around it. The edge is repeated outwards.
void blur_cells(float* cells, Index rows, Index cols);

}  // namespace lnrsi

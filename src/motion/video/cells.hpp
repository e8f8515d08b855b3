#pragma once

#include <cstdint>
#include <vector>

#include "motion/video/picture.hpp"

namespace lnrsi {

/// A picture's superpixels: patches of one colour, each grown from a square of a regular grid and
/// numbered as that is. A few may be empty.
struct Cells {
  ImageShape grid;
  std::vector<std::uint16_t> of_pixel;
  VectorF areas;
  RowMatrix<float> places;   ///< A row of x and y for each.
  RowMatrix<float> colours;  ///< As perceived() gives them.
  RowMatrix<float> slopes;   ///< The mean change of brightness along x, and along y.
  /// The length of the border between two cells, in the row of the earlier one.
  SparseRows borders;

  [[nodiscard]] Index count() const { return areas.size(); }
  [[nodiscard]] Place place(Index cell) const { return places.row(cell); }
  [[nodiscard]] bool is_on_rim(Index cell) const {
    const Index row = cell / grid.width;
    const Index column = cell % grid.width;
    return row == 0 || row == grid.height - 1 || column == 0 || column == grid.width - 1;
  }
};

/// Scaled for comparing: light and shade change the brightness within one object, but not the hue.
[[nodiscard]] inline Colour perceived(const Colour& colour) {
  return colour * Colour(0.5F, 3, 3, 0);
}

/// SLIC (Achanta et al., 2012), without its step that makes each cell connected.
[[nodiscard]] Cells find_cells(const WorkingPicture& picture);

}  // namespace lnrsi

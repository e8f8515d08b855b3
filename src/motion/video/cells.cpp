#include "motion/video/cells.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "base/lanes.hpp"
#include "base/vectorised.hpp"
#include "motion/video/tally.hpp"

namespace lnrsi {
namespace {

constexpr int kCellRounds = 3;
/// The levels of colour that count as much as one pixel of distance.
constexpr float kCellCompactness = 1.5F;

/// Three of colour, then x and y.
constexpr int kCoordinates = 5;
using CellCentre = std::array<float, kCoordinates>;

/// The pixels of one square of the grid, with a lane for each column.
struct Square {
  float values[kCoordinates][kCellSide][kLanes];
};
static_assert(kCellSide == kLanes);

Square square_at(const WorkingPicture& picture, Index row, Index column) {
  Square square;
  for (int y = 0; y < kCellSide; ++y) {
    for (int x = 0; x < kCellSide; ++x) {
      const Index across = column * kCellSide + x;
      const Index down = row * kCellSide + y;
      const Colour colour = perceived(picture.colour(down * picture.shape().width + across));
      for (int channel = 0; channel < 3; ++channel) square.values[channel][y][x] = colour[channel];
      square.values[3][y][x] = kCellCompactness * across;
      square.values[4][y][x] = kCellCompactness * down;
    }
  }
  return square;
}

/// Sets each pixel's entry of `nearest` to the place of its nearest among the centres.
LNRSI_VECTORISED void find_nearest(const Square& square, const CellCentre* centres, int count,
                                   float* nearest) {
  for (int y = 0; y < kCellSide; ++y) {
    Lanes least = Lanes{} + std::numeric_limits<float>::infinity();
    Lanes best{};
    for (int centre = 0; centre < count; ++centre) {
      Lanes distance{};
#pragma GCC unroll 5
      for (int axis = 0; axis < kCoordinates; ++axis) {
        const Lanes gap = *as_lanes(square.values[axis][y]) - centres[centre][axis];
        distance += gap * gap;
      }
      best = distance < least ? Lanes{} + static_cast<float>(centre) : best;
      least = distance < least ? distance : least;
    }
    *as_lanes(nearest + y * kLanes) = best;
  }
}

/// Adds up each coordinate, and last the count, of the pixels that are nearest to one centre.
LNRSI_VECTORISED void add_members(const Square& square, const float* nearest, float centre,
                                  float* totals) {
  Lanes sums[kCoordinates + 1] = {};
  for (int y = 0; y < kCellSide; ++y) {
    const Lanes member = *as_lanes(nearest + y * kLanes) == centre ? Lanes{} + 1 : Lanes{};
#pragma GCC unroll 5
    for (int axis = 0; axis < kCoordinates; ++axis) {
      sums[axis] += member * *as_lanes(square.values[axis][y]);
    }
    sums[kCoordinates] += member;
  }
  for (int axis = 0; axis <= kCoordinates; ++axis) totals[axis] += total_of(sums[axis]);
}

/// One round of k-means in which a pixel chooses among the cells of the nine nearest squares.
void assign_pixels(const std::vector<Square>& squares, std::vector<CellCentre>& centres,
                   Cells& cells) {
  const auto [rows, columns] = cells.grid;
  MatrixF totals = MatrixF::Zero(rows * columns, kCoordinates + 1);
  for (Index home = 0; home < rows * columns; ++home) {
    const Index row = home / columns;
    const Index column = home % columns;
    std::array<CellCentre, 9> near{};
    std::array<std::uint16_t, 9> names{};
    int count = 0;
    for (Index y = std::max<Index>(row - 1, 0); y < std::min(row + 2, rows); ++y) {
      for (Index x = std::max<Index>(column - 1, 0); x < std::min(column + 2, columns); ++x) {
        names[count] = y * columns + x;
        near[count++] = centres[y * columns + x];
      }
    }
    float nearest[kCellSide * kLanes];
    find_nearest(squares[home], near.data(), count, nearest);
    for (int i = 0; i < count; ++i) add_members(squares[home], nearest, i, &totals(names[i], 0));
    for (int y = 0; y < kCellSide; ++y) {
      std::uint16_t* const line =
          &cells.of_pixel[((row * kCellSide + y) * columns + column) * kCellSide];
      for (int x = 0; x < kCellSide; ++x)
        line[x] = names[static_cast<int>(nearest[y * kLanes + x])];
    }
  }
  cells.areas = totals.col(kCoordinates);
  for (Index cell = 0; cell < cells.count(); ++cell) {
    if (cells.areas[cell] == 0) continue;
    for (int axis = 0; axis < kCoordinates; ++axis) {
      centres[cell][axis] = totals(cell, axis) / cells.areas[cell];
    }
  }
}

void measure_slopes_and_borders(const WorkingPicture& picture, Cells& cells) {
  const auto [height, width] = picture.shape();
  cells.slopes.setZero(cells.count(), 2);
  Tally borders(cells.count(), cells.count());
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0, pixel = y * width; x < width; ++x, ++pixel) {
      const int cell = cells.of_pixel[pixel];
      const auto look_along = [&](int axis, Index before, Index after) {
        cells.slopes(cell, axis) +=
            std::abs(picture.brightness(after) - picture.brightness(before));
        const int other = cells.of_pixel[after];
        if (other != cell) borders.add(std::min(cell, other), std::max(cell, other), 1);
      };
      look_along(0, x > 0 ? pixel - 1 : pixel, x + 1 < width ? pixel + 1 : pixel);
      look_along(1, y > 0 ? pixel - width : pixel, y + 1 < height ? pixel + width : pixel);
    }
  }
  cells.slopes.array().colwise() /= 2 * cells.areas.array().max(1);
  take_over(cells.borders, borders.sums());
}

}  // namespace

Cells find_cells(const WorkingPicture& picture) {
  const auto [height, width] = picture.shape();
  Cells cells{{height / kCellSide, width / kCellSide}, std::vector<std::uint16_t>(height * width)};
  const Index count = cells.grid.height * cells.grid.width;
  std::vector<Square> squares;
  squares.reserve(count);
  std::vector<CellCentre> centres(count);
  for (Index cell = 0; cell < count; ++cell) {
    squares.push_back(square_at(picture, cell / cells.grid.width, cell % cells.grid.width));
    for (int axis = 0; axis < kCoordinates; ++axis) {
      using Pixels = Eigen::Array<float, kCellSide * kCellSide, 1>;
      centres[cell][axis] = Eigen::Map<const Pixels>(squares[cell].values[axis][0]).mean();
    }
  }
  for (int round = 0; round < kCellRounds; ++round) assign_pixels(squares, centres, cells);
  const Eigen::Map<const MatrixF> found(centres[0].data(), count, kCoordinates);
  cells.colours.setZero(count, 4).leftCols<3>() = found.leftCols<3>();
  cells.places = found.rightCols<2>() / kCellCompactness;
  measure_slopes_and_borders(picture, cells);
  return cells;
}

}  // namespace lnrsi

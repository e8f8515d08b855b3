#include "motion/video/outline.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "base/lanes.hpp"
#include "base/vectorised.hpp"
#include "motion/video/following.hpp"

namespace lnrsi {
namespace {

/// The cells that a pixel blends come from this many squares of the grid each way.
constexpr Index kBlendReach = 2;
/// A cell whose colour is this far from a pixel's has a quarter of the weight.
constexpr float kBlendColour = 8;

/// How far its own match can move a pixel from its blend: nearly enough to overturn it.
constexpr float kMatchWeight = 0.48F;

/// At the working size.
struct Blend {
  Eigen::ArrayXf moving;
  /// The moving cell that each pixel is most like, however little; or -1.
  std::vector<std::int16_t> donors;
};

/// A cell that the pixels of one square blend.
struct Donor {
  float colour[3];
  float x;  ///< From the square's corner.
  float y;
  float moving;
  float name;  ///< The cell if it is part of an object, or else -1.
};

/// One row of a square, with a lane for each pixel.
LNRSI_VECTORISED void blend_row(const float (&colours)[3][kLanes], float y, const Donor* donors,
                                Index count, float* moving, float* names) {
  const Lanes x{0, 1, 2, 3, 4, 5, 6, 7};
  Lanes sum{};
  Lanes total = Lanes{} + 1e-30F;
  Lanes strongest{};
  Lanes name = Lanes{} - 1;
  for (const Donor* donor = donors; donor < donors + count; ++donor) {
    Lanes unlike = Lanes{} + kBlendColour * kBlendColour;
    for (int channel = 0; channel < 3; ++channel) {
      const Lanes gap = *as_lanes(colours[channel]) - donor->colour[channel];
      unlike += gap * gap;
    }
    // Its fourth power is about a Gaussian of the distance, one cell wide.
    const Lanes far = 1 + ((x - donor->x) * (x - donor->x) + (y - donor->y) * (y - donor->y)) *
                              (0.25F / (kCellSide * kCellSide));
    const Lanes root = unlike * far * far;
    const Lanes weight = 1 / (root * root);
    sum += weight * donor->moving;
    total += weight;
    if (donor->name < 0) continue;
    name = weight > strongest ? Lanes{} + donor->name : name;
    strongest = weight > strongest ? weight : strongest;
  }
  *as_lanes(moving) = sum / total;
  *as_lanes(names) = name;
}

void blend_square(const View& view, const std::vector<Donor>& donors, Index corner, Blend& blend) {
  for (int y = 0; y < kCellSide; ++y) {
    const Index first = corner + y * view.picture.shape().width;
    float colours[3][kLanes];
    for (int x = 0; x < kLanes; ++x) {
      const Colour colour = perceived(view.picture.colour(first + x));
      for (int channel = 0; channel < 3; ++channel) colours[channel][x] = colour[channel];
    }
    float names[kLanes];
    blend_row(colours, y, donors.data(), std::ssize(donors), &blend.moving[first], names);
    std::ranges::copy(names, &blend.donors[first]);
  }
}

Blend blend_cells(const View& view) {
  const auto [rows, columns] = view.cells.grid;
  const Index pixels = std::ssize(view.cells.of_pixel);
  Blend blend{Eigen::ArrayXf::Zero(pixels), std::vector<std::int16_t>(pixels, -1)};
  std::vector<Donor> donors;
  for (Index home = 0; home < rows * columns; ++home) {
    const Index row = home / columns;
    const Index column = home % columns;
    donors.clear();
    for (Index y = std::max<Index>(row - kBlendReach, 0);
         y <= std::min(row + kBlendReach, rows - 1); ++y) {
      for (Index x = std::max<Index>(column - kBlendReach, 0);
           x <= std::min(column + kBlendReach, columns - 1); ++x) {
        const Index cell = y * columns + x;
        const auto colour = view.cells.colours.row(cell);
        const Place place = view.cells.place(cell) - kCellSide * Place(column, row);
        donors.push_back({{colour[0], colour[1], colour[2]},
                          place.x(),
                          place.y(),
                          view.moving[cell],
                          view.objects[cell] == 0 ? -1.0F : cell});
      }
    }
    if (std::ranges::any_of(donors, [](const Donor& donor) { return donor.name >= 0; })) {
      blend_square(view, donors, (row * columns * kCellSide + column) * kCellSide, blend);
    }
  }
  return blend;
}

/// Tilts each pixel towards the motion that finds it again better: its donor's, or the scene's.
void heed_matches(const Views& views, Index position, Blend& blend) {
  const View& view = views[position];
  const auto [height, width] = view.picture.shape();
  std::vector<std::array<int, 2>> gaps(view.cells.count());
  for (Index cell = 0; cell < view.cells.count(); ++cell) {
    for (const int way : {1, -1}) {
      if (view.objects[cell] != 0 && view.traced.reach(way) > 0)
        gaps[cell][way < 0] = telling_gap(view, cell, way);
    }
  }
  for (Index y = 0, pixel = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x, ++pixel) {
      const Index donor = blend.donors[pixel];
      if (donor < 0 || std::abs(blend.moving[pixel] - 0.5F) > kMatchWeight) continue;
      const Colour colour = view.picture.colour(pixel);
      float as_scene = std::numeric_limits<std::uint8_t>::max();
      float as_donor = as_scene;
      for (const int gap : gaps[donor]) {
        if (gap == 0) continue;
        const auto error = [&](const Place& step) {
          return (views[position + gap].picture.colour_at(Place(x, y) + step) - colour).abs().sum();
        };
        as_scene =
            std::min(as_scene, error(view.scene.displacement(view.cells.of_pixel[pixel], gap)));
        as_donor = std::min(as_donor, error(view.traced.displacement(donor, gap)));
      }
      blend.moving[pixel] +=
          kMatchWeight * (as_scene - as_donor) / (as_scene + as_donor + 2 * kWarpNoise);
    }
  }
}

/// A 3 x 3 binomial filter.
void smooth(Eigen::Map<MatrixF>& values) {
  const auto [rows, columns] = std::pair(values.rows() - 2, values.cols() - 2);
  values.middleRows(1, rows) =
      ((values.topRows(rows) + 2 * values.middleRows(1, rows) + values.bottomRows(rows)) / 4)
          .eval();
  values.middleCols(1, columns) =
      ((values.leftCols(columns) + 2 * values.middleCols(1, columns) + values.rightCols(columns)) /
       4)
          .eval();
}

}  // namespace

Frame outline_objects(const Views& views, Index position, ImageShape size) {
  const View& view = views[position];
  const ImageShape shape = view.picture.shape();
  Blend blend = blend_cells(view);
  heed_matches(views, position, blend);
  Eigen::Map<MatrixF> moving(blend.moving.data(), shape.height, shape.width);
  smooth(moving);
  Frame mask{size, 1, std::vector<std::uint8_t>(size.height * size.width)};
  const auto working = [](Index at, Index from, Index to) {
    return (at + 0.5F) * to / from - 0.5F;
  };
  std::vector<float> across(size.width);
  std::vector<Index> columns(size.width);
  for (Index x = 0; x < size.width; ++x) {
    across[x] = working(x, size.width, shape.width);
    columns[x] = std::lround(across[x] + 1e-3F);
  }
  for (Index y = 0; y < size.height; ++y) {
    const float down = working(y, size.height, shape.height);
    const std::int16_t* const donors = &blend.donors[std::lround(down + 1e-3F) * shape.width];
    for (Index x = 0; x < size.width; ++x) {
      const Index donor = donors[columns[x]];
      if (donor < 0) continue;
      const Corners corners(shape, across[x], down);
      if (corners.blend<float>([&](Index i) { return blend.moving[i]; }) > 0.5F) {
        mask.pixels[y * size.width + x] = view.objects[donor];
      }
    }
  }
  return mask;
}

}  // namespace lnrsi

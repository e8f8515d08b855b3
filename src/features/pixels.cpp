#include "features/pixels.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "features/filling.hpp"
#include "linalg/principal.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

/// Edges are looked for in this many principal directions, which hold little of the noise.
constexpr Index kGuideDirections = 4;
constexpr Index kFittedPixels = 4096;
/// Even where nothing changes, a pixel's say falls by e over this many steps.
constexpr float kFarthestSteps = 10;
/// The second pass sees the edges more clearly.
constexpr int kPasses = 2;
constexpr Index kLinesPerTask = 8;

/// The rows, or the columns, of the grid.
struct Lines {
  Index count, length;
  Index apart, step;  ///< Between lines, and along one.
};

Pixels with_data(const Points& given) {
  Pixels pixels{.row_of = std::vector<int>(given.rows())};
  std::vector<char> gaps(given.rows());
  parallel_each(given.rows(), kRowTile, [&](Index i) {
    const Index missing = given.middle_rows(i, 1).copy<float>().array().isNaN().count();
    pixels.row_of[i] = missing == given.cols() ? kRejected : 0;
    gaps[i] = static_cast<char>(missing > 0);
  });
  std::vector<Index> kept;
  for (Index i = 0; i < given.rows(); ++i) {
    if (pixels.row_of[i] == kRejected) continue;
    pixels.row_of[i] = static_cast<int>(kept.size());
    kept.push_back(i);
  }
  if (kept.empty()) throw InputError("no pixel has data");
  pixels.points = given.copy<float>(kept);
  if (std::ranges::none_of(kept, [&](Index i) { return gaps[i]; })) return pixels;
  const Points all = pixels.points;
  const Filling filling =
      fit_filling(all.copy<double>(Random(0).sample(all.rows(), kFittedPixels)), 0);
  parallel_blocks(all.rows(), kRowTile, [&](Index first, Index count) {
    Matrix rows = all.middle_rows(first, count).copy<double>();
    fill_missing(filling, rows);
    pixels.points.middleRows(first, count) = rows.cast<float>();
  });
  return pixels;
}

/// Bands x directions. Each band counts in units of its spread.
MatrixF guide_directions(const MatrixF& points) {
  Matrix sample = Points(points).copy<double>(Random(0).sample(points.rows(), kFittedPixels));
  sample.rowwise() -= sample.colwise().mean();
  const Vector units =
      sample.colwise().norm().unaryExpr([](double spread) { return spread > 0 ? 1 / spread : 0; });
  const Principal principal =
      principal_directions((sample * units.asDiagonal()).cast<float>(), kGuideDirections, 0);
  if (principal.values.size() == 0) return MatrixF::Zero(points.cols(), 1);
  return (units.asDiagonal() * principal.directions.transpose()).cast<float>();
}

float typical_squared_step(const MatrixF& guide, const std::vector<int>& row_of, Index width) {
  std::vector<float> steps;
  for (Index i = 0; i < std::ssize(row_of); ++i) {
    for (const Index before : {i % width > 0 ? i - 1 : -1, i - width}) {
      if (before < 0 || row_of[i] == kRejected || row_of[before] == kRejected) continue;
      steps.push_back((guide.row(row_of[i]) - guide.row(row_of[before])).squaredNorm());
    }
  }
  return std::max(steps.empty() ? 0.0F : static_cast<float>(median_of(steps)), 1e-20F);
}

/// Each pixel becomes a mean over its line, in which every step on the way weakens a pixel's say,
/// and a large one ends it (after Gastal and Oliveira, 2011).
void smooth_along(const Lines& lines, const MatrixF& guide, float typical, Pixels& pixels) {
  MatrixF& points = pixels.points;
  parallel_blocks(lines.count, kLinesPerTask, [&](Index first, Index count) {
    MatrixF before = MatrixF::Zero(lines.length, points.cols());
    VectorF weight_before = VectorF::Zero(lines.length);
    VectorF passed = VectorF::Zero(lines.length);
    for (Index line = first; line < first + count; ++line) {
      const auto row = [&](Index at) {
        return pixels.row_of[line * lines.apart + at * lines.step];
      };
      for (Index at = 1; at < lines.length; ++at) {
        const bool linked = row(at) != kRejected && row(at - 1) != kRejected;
        passed[at] =
            linked ? std::exp(-1 / kFarthestSteps -
                              (guide.row(row(at)) - guide.row(row(at - 1))).squaredNorm() / typical)
                   : 0;
        weight_before[at] = passed[at] * (1 + weight_before[at - 1]);
        before.row(at).setZero();
        if (linked) before.row(at) = passed[at] * (points.row(row(at - 1)) + before.row(at - 1));
      }
      Eigen::RowVectorXf after = Eigen::RowVectorXf::Zero(points.cols());
      float weight_after = 0;
      for (Index at = lines.length - 1; at >= 0; --at) {
        if (row(at) == kRejected) continue;
        after += points.row(row(at));
        ++weight_after;
        points.row(row(at)) = (before.row(at) + after) / (weight_before[at] + weight_after);
        after *= passed[at];
        weight_after *= passed[at];
      }
    }
  });
}

}  // namespace

Pixels pixels_in_context(const Points& given, ImageShape grid) {
  const Index height = grid.height;
  const Index width = grid.width;
  if (height < 1 || width < 1 || height * width != given.rows()) {
    throw InputError(text("a grid of ", height, " x ", width, " pixels does not hold ",
                          given.rows(), " points"));
  }
  require_memory(4.0 * given.rows() * (given.cols() + kGuideDirections + 6),
                 text("smoothing ", given.rows(), " pixels"), "use a part of the picture");
  Pixels pixels = with_data(given);
  const MatrixF directions = guide_directions(pixels.points);
  float typical = 0;
  for (int pass = 0; pass < kPasses; ++pass) {
    MatrixF guide(pixels.points.rows(), directions.cols());
    parallel_blocks(guide.rows(), kRowTile, [&](Index first, Index count) {
      guide.middleRows(first, count) = map_tile(pixels.points.middleRows(first, count), directions);
    });
    if (pass == 0) typical = typical_squared_step(guide, pixels.row_of, width);
    smooth_along({height, width, width, 1}, guide, typical, pixels);
    smooth_along({width, height, 1, width}, guide, typical, pixels);
  }
  return pixels;
}

}  // namespace lnrsi

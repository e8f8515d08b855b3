#include "io/tracks/positions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include <Eigen/Geometry>

#include "base/text.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

/// A dense table is kept while at least one in this many of its places is filled.
constexpr double kLeastFilled = 8;

/// Sparse points are floats, which lose the detail of a small scene far from the origin.
bool fits_floats(const std::vector<Position>& positions) {
  constexpr double kMostOffset = 100;
  Eigen::AlignedBox2d bounds;
  for (const Position& at : positions) bounds.extend(Eigen::Vector2d(at.x, at.y));
  const double size = bounds.sizes().maxCoeff();
  return bounds.center().norm() < kMostOffset * size &&
         std::isnormal(static_cast<float>(size * size));
}

Array sparse_table(const std::vector<Position>& positions, const Shape& shape) {
  const Index entries = 2 * std::ssize(positions);
  Array table{.kind = Array::Kind::sparse,
              .shape = shape,
              .values = MatrixF(1, entries),
              .inner = Indices(entries),
              .outer = Indices(entries)};
  for (Index entry = 0; const Position& at : positions) {
    std::get<MatrixF>(table.values).middleCols<2>(entry) << static_cast<float>(at.x),
        static_cast<float>(at.y);
    table.inner.segment<2>(entry) << 2 * at.frame, 2 * at.frame + 1;
    table.outer.segment<2>(entry).setConstant(at.track);
    entry += 2;
  }
  return table;
}

}  // namespace

Array tabulate(std::vector<Position> positions, const std::vector<std::string>& names, Index frames,
               bool keep_sparse) {
  std::erase_if(positions, [](const Position& at) { return std::isnan(at.x) || std::isnan(at.y); });
  std::ranges::sort(positions, {},
                    [](const Position& at) { return std::tuple(at.track, at.frame, at.line); });
  const auto repeats = [&](const Position& a, const Position& b) {
    if (a.track != b.track || a.frame != b.frame) return false;
    if (a.x == b.x && a.y == b.y) return true;
    throw InputError(text("line ", std::max(a.line, b.line), " gives track ", cited(names[a.track]),
                          " a second position in the frame of line ", std::min(a.line, b.line)));
  };
  // NOLINTNEXTLINE(modernize-use-ranges): the fuzzers' Clang 14 cannot compile a subrange.
  positions.erase(std::unique(positions.begin(), positions.end(), repeats), positions.end());
  const Shape shape{std::ssize(names), 2 * frames};
  if (keep_sparse && element_count(shape) > 2 * kLeastFilled * std::ssize(positions) &&
      fits_floats(positions)) {
    return sparse_table(positions, shape);
  }
  Array table = allocate_array(shape, false);
  double* const values = std::get<Matrix>(table.values).setConstant(NAN).data();
  for (const Position& at : positions) {
    values[2 * (at.track * frames + at.frame)] = at.x;
    values[2 * (at.track * frames + at.frame) + 1] = at.y;
  }
  return table;
}

}  // namespace lnrsi::io

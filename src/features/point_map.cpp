#include "features/point_map.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "linalg/scaling.hpp"
#include "linalg/sparse.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

/// Entries in one block of map_points, which bounds its intermediate copies.
constexpr Index kMappedEntries = 1U << 20U;
/// Text and counts have far fewer entries than this share, and pictures of digits twice as many.
constexpr double kSparseShare = 0.1;
constexpr Index kLeastSparseColumns = 65;
/// Signed points in few enough columns may be subspaces, which the dense spaces look for.
constexpr Index kLeastSignedSparseColumns = 4097;
constexpr Index kDensityRows = 256;
constexpr Index kSparseBlock = 64;

/// visit(column, value) for each entry of a row that is not zero.
template <typename Visit>
void for_nonzeros(const Points& points, Index row, const Visit& visit) {
  if (points.is_sparse()) {
    const auto [columns, values] = points.entries(row);
    for (std::size_t e = 0; e < values.size(); ++e) {
      if (values[e] != 0) visit(columns[e], values[e]);
    }
    return;
  }
  const MatrixF values = points.middle_rows(row, 1).copy<float>();
  for (int j = 0; j < values.cols(); ++j) {
    if (values(0, j) != 0) visit(j, values(0, j));
  }
}

/// The used columns of rows row_of(0) to row_of(n - 1). A missing entry counts as zero.
template <typename RowOf>
SparseRows used_columns(const PointMap& map, const Points& points, Index n, const RowOf& row_of) {
  std::vector<int> place(map.columns, -1);
  for (int j = 0; j < std::ssize(map.used); ++j) place[map.used[j]] = j;
  return assemble_graph(n, std::ssize(map.used), [&](Index i, const auto& emit) {
    for_nonzeros(points, row_of(i), [&](int column, float value) {
      if (place[column] >= 0 && std::isfinite(value)) emit(place[column], value);
    });
  });
}

/// A value that is no category of its column counts as missing.
Matrix indicators(const PointMap& map, const Points& points) {
  const std::vector<int> widths = map.widths();
  Matrix rows = Matrix::Zero(points.rows(), std::reduce(widths.begin(), widths.end()));
  parallel_each(points.rows(), kRowTile, [&](Index i) {
    for (Index j = 0, first = 0; j < map.columns; first += widths[j++]) {
      const double value = points(i, j);
      if (map.categories[j] == 0) {
        rows(i, first) = value;
      } else if (value >= 0 && value < widths[j]) {
        rows(i, first + static_cast<Index>(value)) = 1;
      } else {
        rows.row(i).segment(first, widths[j]).setConstant(std::numeric_limits<double>::quiet_NaN());
      }
    }
  });
  return rows;
}

}  // namespace

std::vector<int> PointMap::widths() const {
  std::vector<int> widths = categories;
  for (int& width : widths) width = std::max(width, 1);
  return widths;
}

Index PointMap::features() const {
  if (is_sparse()) return std::ssize(used);
  return strokes ? strokes->projection.cols() : filling.mean.cols();
}

Index PointMap::dimension() const {
  return space.projection.size() > 0 ? space.projection.cols() : features();
}

bool suits_sparse(const Points& points, const std::vector<Index>& rows,
                  const ClusterOptions& options) {
  const auto& categories = options.columns.categories;
  if (points.cols() < kLeastSparseColumns || options.image_shape ||
      options.parameters.clean.value_or(0) > 0 ||
      !std::ranges::all_of(categories, &std::vector<std::string>::empty)) {
    return false;
  }
  const Index count = std::min(kDensityRows, std::ssize(rows));
  std::atomic<Index> entries = 0;
  std::atomic<bool> plain = true;
  parallel_each(count, kSparseBlock, [&](Index i) {
    Index found = 0;
    for_nonzeros(points, rows[i], [&](int, float value) {
      ++found;
      if (!std::isnormal(value) || (value < 0 && points.cols() < kLeastSignedSparseColumns))
        plain = false;
    });
    entries += found;
  });
  return plain && entries > 0 && entries < kSparseShare * count * points.cols();
}

PointMap fit_sparse_features(const Points& points, const std::vector<Index>& rows) {
  std::vector<std::atomic<int>> uses(points.cols());
  parallel_each(std::ssize(rows), kSparseBlock, [&](Index i) {
    for_nonzeros(points, rows[i], [&](int column, float) {
      if (uses[column].load(std::memory_order_relaxed) < 2) ++uses[column];
    });
  });
  PointMap map{.columns = points.cols()};
  // A column that one point alone uses makes it like no other, and would give that point away.
  for (int least = 2; map.used.empty(); --least) {
    for (int j = 0; j < points.cols(); ++j) {
      if (uses[j] >= least) map.used.push_back(j);
    }
  }
  return map;
}

PointMap fit_features(const Points& points, const std::vector<Index>& rows,
                      const ClusterOptions& options, bool mend) {
  PointMap map{.columns = points.cols()};
  for (const auto& words : options.columns.categories) {
    map.categories.push_back(static_cast<int>(words.size()));
  }
  if (std::ranges::count(map.categories, 0) == std::ssize(map.categories)) map.categories.clear();
  require_memory(12.0 * rows.size() * points.cols(),
                 text("a sample of ", rows.size(), " points x ", points.cols(), " features"),
                 "use fewer features");
  const Preprocessed sample(map, points, rows, false);
  const bool has_missing = check_points(sample.points(), Missing::allowed);
  map.filling = fit_filling(sample.points(), options.seed);
  // The sample's categories are indicators already.
  std::vector<int> categories = std::exchange(map.categories, {});
  const std::optional<double> clean = mend ? options.parameters.clean : 0;
  if (options.features == Features::strokes) {
    map.strokes = fit_strokes(Preprocessed(map, sample.points(), has_missing).points(),
                              *options.image_shape, {.seed = options.seed});
  } else if (!clean) {
    map.repair = fit_repair(Preprocessed(map, sample.points(), has_missing).points(), options.seed);
  }
  if (clean > 0) {
    map.cleaning =
        fit_cleaning(unit_rows<double>(Preprocessed(map, sample.points(), has_missing).points()),
                     {.gamma = clean, .seed = options.seed});
  }
  map.categories = std::move(categories);
  return map;
}

Preprocessed::Preprocessed(const PointMap& map, const Points& points, bool has_missing)
    : view_(points) {
  if (map.is_sparse()) {
    take_over(sparse_, used_columns(map, points, points.rows(), [](Index i) { return i; }));
    view_ = sparse_;
    return;
  }
  if (points.is_sparse()) {
    require_memory(
        4.0 * points.rows() * points.cols(),
        text("the dense form of ", points.rows(), " x ", points.cols(), " sparse points"),
        "the default method with no cleaning keeps them sparse");
    hold(points.copy<float>());
  }
  apply(map, has_missing);
}

Preprocessed::Preprocessed(const PointMap& map, const Points& points,
                           const std::vector<Index>& rows, bool has_missing) {
  if (map.is_sparse()) {
    take_over(sparse_,
              used_columns(map, points, std::ssize(rows), [&](Index i) { return rows[i]; }));
    view_ = sparse_;
    return;
  }
  points.is_float() ? hold(points.copy<float>(rows)) : hold(points.copy<double>(rows));
  apply(map, has_missing);
}

void Preprocessed::apply(const PointMap& map, bool has_missing) {
  const bool encoded = !map.categories.empty();
  if (encoded || has_missing || map.repair) {
    Matrix rows = encoded ? indicators(map, view_) : view_.copy<double>();
    if ((encoded || has_missing) && map.filling.mean.size() > 0) fill_missing(map.filling, rows);
    if (map.repair) repair_rows(*map.repair, rows);
    hold(std::move(rows));
  }
  if (map.strokes) hold(stroke_features(*map.strokes, view_));
  if (map.cleaning) {
    // Cleaning sees unit rows, or it would take the long ones for corrupt.
    const Vector lengths = view_.copy<double>().rowwise().stableNorm();
    hold<Matrix>(lengths.asDiagonal() *
                 apply_cleaning<double>(*map.cleaning, unit_rows<double>(view_)));
  }
}

MatrixF map_points(const PointMap& map, const Points& points, bool has_missing,
                   const std::function<void(Index, const Points&)>& inspect) {
  if (map.is_sparse()) {
    const Preprocessed all(map, points, false);
    if (inspect) inspect(0, all.points());
    return coordinates_in(map.space, all.points());
  }
  auto out = on_huge_pages<MatrixF>(points.rows(), map.dimension());
  const Index most_tiles = pieces_for(points.rows(), 16 * kRowTile);
  const Index block_rows =
      kRowTile * std::min(most_tiles, 1 + kMappedEntries / kRowTile / points.cols());
  parallel_blocks(points.rows(), block_rows, [&](Index first, Index count) {
    const Preprocessed block(map, points.middle_rows(first, count), has_missing);
    if (inspect) inspect(first, block.points());
    out.middleRows(first, count) = coordinates_in(map.space, block.points());
  });
  return out;
}

}  // namespace lnrsi

#include "cluster/point_map.hpp"

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "linalg/scaling.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

/// Entries in one block of map_points, which bounds its intermediate copies.
constexpr Index kMappedEntries = 1U << 20U;

}  // namespace

PointMap fit_features(const Points& sample, const ClusterOptions& options, double clean,
                      Summary& summary) {
  const bool has_missing = check_points(sample, Missing::allowed);
  PointMap map{.filling = fit_filling(sample, options.seed)};
  if (has_missing) summary.notes.emplace_back("missing entries were filled from a low-rank model");
  summary.set("features", options.features == Features::strokes ? "strokes" : "raw");
  if (options.features == Features::strokes) {
    map.strokes = fit_strokes(Featured(map, sample, has_missing).points(), *options.image_shape,
                              {.seed = options.seed});
  } else if (options.image_shape) {
    summary.notes.emplace_back(
        "the images were compared as raw pixels; for handwriting and line shapes, "
        "--features strokes is far more accurate");
  }
  if (clean > 0) fit_map_cleaning(map, sample, has_missing, clean, options.seed);
  return map;
}

void fit_map_cleaning(PointMap& map, const Points& sample, bool has_missing, double clean,
                      std::uint64_t seed) {
  map.cleaning = fit_cleaning(unit_rows<double>(Featured(map, sample, has_missing).points()),
                              {.gamma = clean, .seed = seed});
}

Featured::Featured(const PointMap& map, const Points& points, bool has_missing) : view_(points) {
  if (has_missing || map.repair) {
    doubles_ = view_.copy<double>();
    if (has_missing) fill_missing(map.filling, doubles_);
    if (map.repair) repair_rows(*map.repair, doubles_);
    view_ = doubles_;
  }
  if (map.strokes) {
    floats_ = stroke_features(*map.strokes, view_);
    view_ = floats_;
  }
  if (map.cleaning) {
    // Cleaning sees unit rows, or it would take the long ones for corrupt.
    const Vector lengths = view_.copy<double>().rowwise().stableNorm();
    doubles_ =
        lengths.asDiagonal() * apply_cleaning<double>(*map.cleaning, unit_rows<double>(view_));
    view_ = doubles_;
  }
}

Index feature_count(const PointMap& map) {
  return map.strokes ? map.strokes->projection.cols() : map.filling.mean.cols();
}

Index mapped_dimension(const PointMap& map) {
  return map.space.projection.size() > 0 ? map.space.projection.cols() : feature_count(map);
}

MatrixF map_points(const PointMap& map, const Points& points) {
  if (points.cols() != map.filling.mean.cols()) {
    throw InputError(text("the points have ", points.cols(),
                          " features, but the model was fitted on ", map.filling.mean.cols()));
  }
  const bool has_missing = check_points(points, Missing::allowed);
  if (!has_missing && !map.repair && !map.strokes && !map.cleaning) {
    return coordinates_in(map.space, points);
  }
  auto out = on_huge_pages<MatrixF>(points.rows(), mapped_dimension(map));
  const Index block_rows = kRowTile * (1 + kMappedEntries / kRowTile / points.cols());
  parallel_blocks(points.rows(), block_rows, [&](Index first, Index count) {
    const Featured block(map, points.middle_rows(first, count), has_missing);
    out.middleRows(first, count) = coordinates_in(map.space, block.points());
  });
  return out;
}

}  // namespace lnrsi

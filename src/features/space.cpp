#include "features/space.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "linalg/principal.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "linalg/scaling.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

constexpr Index kMostDirections = 256;
/// Whitening levels the spectrum down to each of these singular values in turn.
constexpr std::array kWhiteningLevels{8, 32, 128};
/// With fewer, whitening noisy data makes every point look unlike every other.
constexpr Index kPointsPerWhitenedDirection = 3;
/// The widest feature's spread over the typical one's, from which units count as mixed.
constexpr double kMixedUnits = 10;
/// Keeps squared distances finite in float, however far a point lies from the sample.
constexpr double kFarthestCoordinate = 1e12;

/// A point amid the data that no outlier can move, so that float keeps the differences.
Matrix central_point(const Points& sample) {
  const Index count = std::min<Index>(sample.rows(), 31);
  Matrix centre(1, sample.cols());
  std::vector<double> values(count);
  for (Index j = 0; j < sample.cols(); ++j) {
    for (Index i = 0; i < count; ++i) values[i] = sample(i * sample.rows() / count, j);
    centre(0, j) = median_of(values);
  }
  return centre;
}

/// Each feature's mean absolute distance from the centre. Squares could overflow.
Matrix feature_spreads(const Points& sample, const Matrix& centre) {
  Matrix spread = Matrix::Zero(1, sample.cols());
  for (Index i = 0; i < sample.rows(); ++i) {
    spread += (sample.middle_rows(i, 1).copy<double>() - centre).cwiseAbs() / sample.rows();
  }
  return spread;
}

Index directions_wanted(const SpaceOptions& options) {
  return options.rank.value_or(kMostDirections);
}

bool needs_projection(const Points& sample, const SpaceOptions& options) {
  return options.rank || sample.cols() > kMostDirections;
}

}  // namespace

MatrixF coordinates_in(const Space& space, const Points& points) {
  const bool projected = space.projection.size() > 0;
  const MatrixF projection = space.projection.cast<float>();
  auto out = on_huge_pages<MatrixF>(points.rows(), projected ? projection.cols() : points.cols());
  parallel_blocks(points.rows(), kRowTile, [&](Index first, Index count) {
    const Points rows = points.middle_rows(first, count);
    MatrixF tile;
    if (space.metric == Metric::angular) {
      tile = unit_rows<float>(rows);
    } else {
      tile = ((rows.copy<double>().rowwise() - space.centre.row(0)).array().rowwise() *
              space.scale.row(0).array())
                 .min(kFarthestCoordinate)
                 .max(-kFarthestCoordinate)
                 .cast<float>();
    }
    if (projected) {
      MatrixF reduced = map_tile(tile, projection);
      tile = space.metric == Metric::angular ? unit_rows<float>(reduced) : std::move(reduced);
    }
    out.middleRows(first, count) = tile;
  });
  return out;
}

std::optional<MatrixF> unwhitened(const Space& space, const ConstRef<float>& coordinates) {
  // The directions have unit length until whitening scales them.
  const VectorF gain = space.projection.colwise().norm().cast<float>();
  if (gain.isOnes(1e-3F)) return std::nullopt;
  auto plain = on_huge_pages<MatrixF>(coordinates.rows(), coordinates.cols());
  parallel_blocks(plain.rows(), kRowTile, [&](Index first, Index count) {
    auto tile = plain.middleRows(first, count);
    tile = coordinates.middleRows(first, count) * gain.cwiseInverse().asDiagonal();
    for (auto row : tile.rowwise()) row.normalize();
  });
  return plain;
}

std::vector<Space> euclidean_spaces(const Points& sample, bool standardise,
                                    const SpaceOptions& options) {
  const Matrix centre = central_point(sample);
  const Matrix spread = feature_spreads(sample, centre);
  std::vector<double> varying;
  std::copy_if(spread.data(), spread.data() + spread.size(), std::back_inserter(varying),
               [](double value) { return std::isnormal(value); });
  const double widest = varying.empty() ? 1 : spread.maxCoeff();

  std::vector<Space> spaces{{.metric = Metric::euclidean,
                             .centre = centre,
                             .scale = Matrix::Constant(1, sample.cols(), 1 / widest),
                             .name = "euclidean"}};
  // The lower median, so that one narrow feature of two counts.
  varying.push_back(0);
  if (standardise && varying.size() > 2 && widest > kMixedUnits * median_of(varying)) {
    const auto inverse = [](double value) { return std::isnormal(value) ? 1 / value : 0; };
    spaces.push_back({.metric = Metric::euclidean,
                      .centre = centre,
                      .scale = spread.unaryExpr(inverse),
                      .name = "standardised"});
  }
  if (!needs_projection(sample, options)) return spaces;
  for (Space& space : spaces) {
    space.projection = principal_directions(coordinates_in(space, sample),
                                            directions_wanted(options), options.seed)
                           .directions.transpose();
  }
  return spaces;
}

std::vector<Space> angular_spaces(const Points& sample, bool whiten, const SpaceOptions& options) {
  std::vector<Space> spaces{{.name = "angular"}};
  const bool projected = needs_projection(sample, options);
  if (!whiten && !projected) return spaces;
  const Principal principal =
      principal_directions(unit_rows<float>(sample), directions_wanted(options), options.seed);
  if (projected) spaces[0].projection = principal.directions.transpose();
  const int rank = static_cast<int>(principal.values.size());
  // In fewer dimensions than the first level, whitening only bends the few angles that there are.
  if (!whiten || rank < kWhiteningLevels[0]) return spaces;
  const bool low_rank = rank < std::min({sample.rows(), sample.cols(), directions_wanted(options)});
  for (const int wanted : kWhiteningLevels) {
    const int level = std::min(wanted, rank);
    if (level == spaces.back().whitening) break;
    if (!low_rank && level * kPointsPerWhitenedDirection > sample.rows()) break;
    const Vector relative = principal.values / principal.values[level - 1];
    const Vector gain = (relative.array().square() + 1).rsqrt();
    spaces.push_back({.projection = principal.directions.transpose() * gain.asDiagonal(),
                      .name = "whitened",
                      .whitening = level});
  }
  return spaces;
}

}  // namespace lnrsi

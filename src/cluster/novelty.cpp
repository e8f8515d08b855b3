#include "cluster/novelty.hpp"

#include <algorithm>
#include <cmath>

#include "features/filling.hpp"
#include "features/own_directions.hpp"
#include "linalg/quantile.hpp"
#include "linalg/sparse.hpp"
#include "linalg/tiles.hpp"
#include "refine/outliers.hpp"

namespace lnrsi {
namespace {

constexpr Index kWidestWithoutDirections = 64;
constexpr Index kNoveltyDirections = 48;
constexpr Index kPointsPerNoveltyDirection = 4;
/// A radius may be this many times the sample's near-largest.
constexpr double kRadiusMargin = 2;
/// Embeddings of another kind lie only a little farther out than the strangest of the same kind.
constexpr double kOrdinaryShare = 0.985;
/// A limit from this few points is doubled, counting from their median.
constexpr double kFewPoints = 10;
/// Float cannot tell a smaller share of the radius from 0.
constexpr double kLeastOutside = 0.005;

struct Remoteness {
  VectorF radius;
  VectorF outside;
  MatrixF inside;
};

Remoteness remoteness(const Space& space, const Points& points) {
  const Index n = points.rows();
  Remoteness found{VectorF::Ones(n), VectorF::Zero(n)};
  if (points.is_sparse()) {
    found.inside = sparse_times(unprojected_sparse(space, points), space.projection);
  } else {
    const MatrixF rows = unprojected(space, points);
    found.radius = rows.rowwise().norm();
    if (space.projection.size() == 0) return found;
    found.inside = map_tile(rows, space.projection);
  }
  found.outside =
      (found.radius.cwiseAbs2() - found.inside.rowwise().squaredNorm()).cwiseMax(0).cwiseSqrt();
  return found;
}

/// Sparse points are compared by angle, since a text may have any length.
Space novelty_space(const SpaceSample& all, const Points& points) {
  const bool narrow = points.cols() <= kWidestWithoutDirections && !points.is_sparse();
  const Index rank = std::clamp<Index>(points.rows() / kPointsPerNoveltyDirection, 1,
                                       std::min(kNoveltyDirections, points.cols()));
  SpaceSample sample(points, all.widths, narrow ? std::nullopt : std::optional<int>(rank),
                     all.seed);
  Space space = find_space(points.is_sparse() ? "angular"
                           : narrow           ? "standardised"
                                              : "euclidean")
                    .fit(sample, 0);
  // The space's own centre is a median, and so may be one of the points.
  if (space.projection.size() == 0) space.centre = fit_filling(points, 0).mean;
  return space;
}

std::vector<Index> without_outliers(const VectorF& distances) {
  const float limit = outlier_distance(distances);
  std::vector<Index> rows;
  for (Index i = 0; i < distances.size(); ++i) {
    if (!(distances[i] > limit)) rows.push_back(i);
  }
  return rows;
}

double ordinary_limit(const VectorF& distances) {
  VectorF usual = distances(without_outliers(distances));
  const double high = quantile_in_place(usual, kOrdinaryShare);
  return high + (high - median_of(usual)) * kFewPoints / static_cast<double>(usual.size());
}

/// A copy of the points without those that are far out, or nothing if none is.
Matrix ordinary_rows(const Points& points) {
  SpaceSample sample(points, {}, {}, 0);
  const SpaceSample::Spreads& spreads = sample.spreads();
  const auto inverse = [](double spread) { return std::isnormal(spread) ? 1 / spread : 0; };
  const Space plain{.centre = spreads.centre, .scale = spreads.absolute.unaryExpr(inverse)};
  const std::vector<Index> rows = without_outliers(remoteness(plain, points).radius);
  return std::ssize(rows) < points.rows() ? points.copy<double>(rows) : Matrix();
}

}  // namespace

std::vector<bool> Novelty::tells(const Points& points) const {
  const Remoteness found = remoteness(space, points);
  std::vector<bool> novel(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    novel[i] = found.radius[i] > radius || found.outside[i] > outside;
  }
  return novel;
}

// The directions fit their own points too well, so the limits come from other points.
Novelty fit_novelty(const SpaceSample& sample) {
  const Index n = sample.points.rows();
  const Index fitted = n - n / 3;
  const Points first = sample.points.middle_rows(0, fitted);
  const Matrix ordinary = first.is_sparse() ? Matrix() : ordinary_rows(first);
  const Points points = ordinary.size() > 0 ? Points(ordinary) : first;
  Novelty novelty{novelty_space(sample, points)};
  Space& space = novelty.space;
  space.projection(Eigen::all, OwnDirections(remoteness(space, points).inside).listed()).setZero();
  const Remoteness others =
      remoteness(space, n > fitted ? sample.points.middle_rows(fitted, n - fitted) : sample.points);
  novelty.radius = kRadiusMargin * ordinary_limit(others.radius);
  novelty.outside = std::max(ordinary_limit(others.outside), kLeastOutside * novelty.radius);
  return novelty;
}

}  // namespace lnrsi

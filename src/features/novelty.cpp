#include "features/novelty.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/quantile.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

constexpr Index kNoveltyDirections = 48;
constexpr Index kPointsPerNoveltyDirection = 4;
/// A radius may be this many times the sample's near-largest.
constexpr double kRadiusMargin = 2;
constexpr double kOrdinaryShare = 0.99;
constexpr double kOutsideMargin = 0.02;

struct Remoteness {
  VectorF radius;
  VectorF outside;
};

Remoteness remoteness(const Space& space, const Points& points) {
  VectorF squares(points.rows());
  if (points.is_sparse()) {
    const SparseRows rows = unprojected_sparse(space, points);
    const Eigen::RowVectorXf centre = scaled_centre(space, points.cols());
    squares = rows * (-2 * centre.transpose());
    squares += rows.cwiseAbs2() * VectorF::Ones(rows.cols());
    squares = (squares.array() + centre.squaredNorm()).max(0);
  } else {
    squares = unprojected(space, points).rowwise().squaredNorm();
  }
  const VectorF inside = coordinates_in(space, points).rowwise().squaredNorm();
  return {squares.cwiseSqrt(), (squares - inside).cwiseQuotient(squares.cwiseMax(1e-30F))};
}

}  // namespace

std::vector<bool> Novelty::tells(const Points& points) const {
  const Remoteness found = remoteness(space, points);
  std::vector<bool> novel(points.rows());
  for (Index i = 0; i < points.rows(); ++i)
    novel[i] = found.radius[i] > radius || found.outside[i] > outside;
  return novel;
}

// The directions fit their own points too well, so the limits come from other points.
Novelty fit_novelty(const SpaceSample& sample) {
  const Index n = sample.points.rows();
  const Index fitted = n - n / 3;
  const bool wide = sample.points.cols() > 2 * kNoveltyDirections || sample.points.is_sparse();
  const Index rank =
      wide ? std::clamp<Index>(fitted / kPointsPerNoveltyDirection, 1, kNoveltyDirections)
           : sample.points.cols();
  SpaceSample first(sample.points.middle_rows(0, fitted), sample.widths, static_cast<int>(rank),
                    sample.seed);
  Novelty novelty{find_space(wide ? "euclidean" : "standardised").fit(first, 0)};
  Remoteness others = remoteness(
      novelty.space, n > fitted ? sample.points.middle_rows(fitted, n - fitted) : sample.points);
  novelty.radius = kRadiusMargin * quantile_in_place(others.radius, kOrdinaryShare);
  novelty.outside =
      std::max(0.0, quantile_in_place(others.outside, kOrdinaryShare) + kOutsideMargin);
  return novelty;
}

}  // namespace lnrsi

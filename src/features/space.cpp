#include "features/space.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/vectorised.hpp"
#include "linalg/scaling.hpp"
#include "linalg/sparse.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

/// Keeps squared distances finite in float, however far a point lies from the sample.
constexpr double kFarthestCoordinate = 1e12;

LNRSI_VECTORISED void take_roots(double* values, Index count) {
#pragma omp simd
  for (Index j = 0; j < count; ++j)
    values[j] = std::copysign(std::sqrt(std::abs(values[j])), values[j]);
}

/// (row * factor - centre) * scale.
LNRSI_VECTORISED void place_row(const double* row, double factor, const double* centre,
                                const double* scale, Index d, float* out) {
#pragma omp simd
  for (Index j = 0; j < d; ++j) {
    const double value = (row[j] * factor - centre[j]) * scale[j];
    const double below = value < kFarthestCoordinate ? value : kFarthestCoordinate;
    out[j] = static_cast<float>(below > -kFarthestCoordinate ? below : -kFarthestCoordinate);
  }
}

/// Equal knots give the middle of their ranks.
double rank_among(const double* knots, Index count, double value) {
  const auto [first, end] = std::equal_range(knots, knots + count, value);
  const auto below = static_cast<double>(first - knots);
  double rank = (below + static_cast<double>(end - knots) - 1) / 2;
  if (first == end && first != knots && first != knots + count) {
    rank = below - (*first - value) / (*first - first[-1]);
  }
  return rank / static_cast<double>(count);
}

template <typename Row>
double inverse_length(const Space& space, const Row& row) {
  if (!space.directions) return 1;
  const double length = length_of(row);
  return std::isnormal(length) ? 1 / length : 0;
}

void make_directions(const Space& space, Eigen::Ref<MatrixF> rows) {
  if (space.directions) rows = unit_rows<float>(rows);
}

}  // namespace

MatrixF unprojected(const Space& space, const Points& points) {
  const Index d = points.cols();
  const bool centred = space.centre.size() > 0;
  const Matrix centre = centred ? space.centre : Matrix::Zero(1, d);
  const Matrix scale = centred ? space.scale : Matrix::Ones(1, d);
  auto out = on_huge_pages<MatrixF>(points.rows(), d);
  parallel_each(points.rows(), kRowTile, [&](Index i) {
    Matrix row = points.middle_rows(i, 1).copy<double>();
    if (space.roots) take_roots(row.data(), d);
    for (Index j = 0; j < space.quantiles.rows(); ++j) {
      row(0, j) = rank_among(space.quantiles.row(j).data(), space.quantiles.cols(), row(0, j));
    }
    if (space.weights.size() > 0) row.array() *= space.weights.array();
    const double factor = inverse_length(space, row);
    place_row(row.data(), factor, centre.data(), scale.data(), d, out.row(i).data());
    if (factor == 0) out.row(i).setZero();
  });
  return out;
}

SparseRows unprojected_sparse(const Space& space, const Points& points) {
  SparseRows rows = sparse_copy(points);
  parallel_each(rows.rows(), kGraphBlock, [&](Index i) {
    const int first = rows.outerIndexPtr()[i];
    const Index count = rows.outerIndexPtr()[i + 1] - first;
    const Eigen::Map<const Eigen::VectorXi> columns(rows.innerIndexPtr() + first, count);
    Eigen::Map<Eigen::RowVectorXf> values(rows.valuePtr() + first, count);
    Eigen::RowVectorXd row = values.cast<double>();
    if (space.roots) take_roots(row.data(), count);
    for (Index e = 0; e < count && space.weights.size() > 0; ++e)
      row[e] *= space.weights(0, columns[e]);
    row *= count > 0 ? inverse_length(space, row) : 0;
    for (Index e = 0; e < count && space.scale.size() > 0; ++e)
      row[e] *= space.scale(0, columns[e]);
    values = row.cwiseMin(kFarthestCoordinate).cwiseMax(-kFarthestCoordinate).cast<float>();
  });
  return rows;
}

Eigen::RowVectorXf scaled_centre(const Space& space, Index features) {
  if (space.centre.size() == 0) return Eigen::RowVectorXf::Zero(features);
  return space.centre.cwiseProduct(space.scale).cast<float>();
}

MatrixF coordinates_in(const Space& space, const Points& points) {
  const bool projected = space.projection.size() > 0;
  Eigen::RowVectorXf origin;
  if (points.is_sparse()) origin = scaled_centre(space, points.cols()) * space.projection;
  auto out =
      on_huge_pages<MatrixF>(points.rows(), projected ? space.projection.cols() : points.cols());
  parallel_blocks(points.rows(), kRowTile, [&](Index first, Index count) {
    const Points rows = points.middle_rows(first, count);
    auto tile = out.middleRows(first, count);
    if (rows.is_sparse()) {
      tile = sparse_times(unprojected_sparse(space, rows), space.projection);
      for (Index i = 0; i < count; ++i) {
        if (!space.directions || !rows.entries(i).values.empty()) tile.row(i) -= origin;
      }
    } else if (projected) {
      tile = map_tile(unprojected(space, rows), space.projection);
    } else {
      tile = unprojected(space, rows);
      if (space.centre.size() == 0) return;
    }
    make_directions(space, tile);
  });
  return out;
}

std::optional<MatrixF> unwhitened(const Space& space, const ConstRef<float>& coordinates) {
  if (space.metric != Metric::angular) return std::nullopt;
  // The directions have unit length until whitening scales them.
  const VectorF gain = space.projection.colwise().norm();
  if (gain.isOnes(1e-3F)) return std::nullopt;
  auto plain = on_huge_pages<MatrixF>(coordinates.rows(), coordinates.cols());
  parallel_blocks(plain.rows(), kRowTile, [&](Index first, Index count) {
    auto tile = plain.middleRows(first, count);
    tile = coordinates.middleRows(first, count) * gain.cwiseInverse().asDiagonal();
    for (auto row : tile.rowwise()) row.normalize();
  });
  return plain;
}

}  // namespace lnrsi

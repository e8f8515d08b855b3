#include "features/spaces.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/choices.hpp"
#include "base/job.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/quantile.hpp"
#include "linalg/tiles.hpp"
#include "lnrsi/candidates.hpp"

namespace lnrsi {
namespace {

constexpr Index kWidestUnprojected = 64;
constexpr Index kSpareDirections = 14;
constexpr int kPowerSteps = 2;
/// Subspaces need room for all of their dimensions.
constexpr Index kAngularDirections = 256;
/// In fewer dimensions, whitening only bends the few angles that there are.
constexpr int kLeastWhitening = 8;
/// With fewer, whitening noisy data makes every point look unlike every other.
constexpr Index kPointsPerWhitenedDirection = 3;
constexpr Index kRankKnots = 64;
constexpr Index kSpreadColumns = 64;
constexpr Index kRefitTasks = 8;

double inverse_or_zero(double value) { return std::isnormal(value) ? 1 / value : 0; }

Eigen::RowVectorXf mean_row(const MatrixF& rows) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  for (const auto row : rows.rowwise()) sum += row.cast<double>();
  return (sum / rows.rows()).cast<float>();
}

/// Centres the space on the sample's mean and, if it is wide, keeps its principal directions.
Space reduced(Space space, const SpaceSample& sample) {
  const Points& points = sample.points;
  const Index d = points.cols();
  const bool projected = sample.rank || d > kWidestUnprojected || points.is_sparse();
  if (!projected && !space.directions) return space;
  const Index wanted = sample.rank.value_or(sample.directions);
  Eigen::RowVectorXf mean;
  Principal principal;
  if (points.is_sparse()) {
    const SparseRows rows = unprojected_sparse(space, points);
    mean =
        (Eigen::RowVectorXd::Ones(rows.rows()) * rows.cast<double>() / rows.rows()).cast<float>();
    principal = principal_directions(rows, mean, wanted + kSpareDirections, sample.seed);
  } else {
    MatrixF rows = unprojected(space, points);
    mean = mean_row(rows);
    rows.rowwise() -= mean;
    if (projected) {
      principal = principal_directions(rows, wanted + kSpareDirections, sample.seed, kPowerSteps);
    }
  }
  if (space.centre.size() == 0) {
    space.centre = Matrix::Zero(1, d);
    space.scale = Matrix::Ones(1, d);
  }
  space.centre += mean.cast<double>().cwiseProduct(space.scale.unaryExpr(&inverse_or_zero));
  if (!projected) return space;
  const Index rank = std::min(wanted, principal.values.size());
  space.projection = MatrixF::Zero(d, std::max<Index>(rank, 1));
  space.projection.leftCols(rank) = principal.directions.topRows(rank).transpose().cast<float>();
  return space;
}

void require_dense(const SpaceSample& sample) {
  if (!sample.points.is_sparse()) return;
  throw InputError("sparse points cannot be scaled column by column; try the space tfidf");
}

/// Distances in units of each column's spread. The features of a category share the length of
/// their spreads, so that it weighs as one column.
Space in_units_of(Matrix spread, const Matrix& centre, const SpaceSample& sample) {
  for (Index first = 0; const int width : sample.widths) {
    spread.middleCols(first, width).setConstant(spread.middleCols(first, width).stableNorm());
    first += width;
  }
  return {.centre = centre, .scale = spread.unaryExpr(&inverse_or_zero)};
}

/// Of a category's features only two differ between points, however many it has.
Matrix with_category_spans(Matrix span, const SpaceSample& sample) {
  for (Index first = 0; const int width : sample.widths) {
    if (width > 1) span.middleCols(first, width).setConstant(std::sqrt(2.0 / width));
    first += width;
  }
  return span;
}

Space fit_euclidean(SpaceSample& sample, int) {
  const Index d = sample.points.cols();
  if (sample.points.is_sparse()) {
    float largest = 0;
    for (Index i = 0; i < sample.points.rows(); ++i) {
      for (const float value : sample.points.entries(i).values)
        largest = std::max(largest, std::abs(value));
    }
    return reduced(
        {.centre = Matrix::Zero(1, d), .scale = Matrix::Constant(1, d, inverse_or_zero(largest))},
        sample);
  }
  const double unit = inverse_or_zero(sample.spreads().absolute.maxCoeff());
  return reduced(
      {.centre = sample.spreads().centre, .scale = Matrix::Constant(1, d, unit > 0 ? unit : 1)},
      sample);
}

Space fit_standardised(SpaceSample& sample, int) {
  require_dense(sample);
  return reduced(in_units_of(sample.spreads().deviation, sample.spreads().centre, sample), sample);
}

Space fit_rescaled(SpaceSample& sample, int) {
  require_dense(sample);
  const Matrix spans = with_category_spans(sample.spreads().range, sample);
  return reduced(in_units_of(spans, sample.spreads().centre, sample), sample);
}

Space fit_ranks(SpaceSample& sample, int) {
  require_dense(sample);
  const Index n = sample.points.rows();
  const Index d = sample.points.cols();
  Space space = in_units_of(with_category_spans(Matrix::Ones(1, d), sample),
                            Matrix::Constant(1, d, 0.5), sample);
  space.quantiles.resize(d, kRankKnots);
  parallel_for(d, [&](Index j) {
    Matrix column = sample.points.transposed().middle_rows(j, 1).copy<double>();
    std::sort(column.data(), column.data() + n);
    for (Index knot = 0; knot < kRankKnots; ++knot) {
      space.quantiles(j, knot) = column(0, knot * (n - 1) / (kRankKnots - 1));
    }
  });
  return reduced(std::move(space), sample);
}

Space fit_cosine(SpaceSample& sample, int) { return reduced({.directions = true}, sample); }

Space fit_roots(SpaceSample& sample, int) {
  return reduced({.roots = true, .directions = true}, sample);
}

Space fit_tfidf(SpaceSample& sample, int) {
  const Points& points = sample.points;
  Matrix uses = Matrix::Zero(1, points.cols());
  for (Index i = 0; i < points.rows(); ++i) {
    if (points.is_sparse()) {
      for (const int column : points.entries(i).columns) ++uses(0, column);
    } else {
      uses.array() += (points.middle_rows(i, 1).copy<double>().array() != 0).cast<double>();
    }
  }
  // One point more than there are leaves a little weight to a feature that all of them use.
  const Matrix weights = ((2.0 + points.rows()) / (1 + uses.array())).log();
  return reduced({.roots = true, .weights = weights, .directions = true}, sample);
}

Space fit_angular(SpaceSample& sample, int) {
  Space space{.metric = Metric::angular, .directions = true};
  if (sample.rank || sample.points.cols() > kAngularDirections || sample.points.is_sparse()) {
    space.projection = sample.rays().directions.transpose().cast<float>();
    if (space.projection.size() == 0) space.projection.setZero(sample.points.cols(), 1);
  }
  return space;
}

/// Levels the spectrum down to one singular value. For data of low rank, that ends at the shape
/// interaction matrix.
Space fit_whitened(SpaceSample& sample, int whitening) {
  const Principal& rays = sample.rays();
  const Index level = std::min<Index>(whitening, rays.values.size());
  if (level < 1) return fit_angular(sample, 0);
  const Vector gain = ((rays.values / rays.values[level - 1]).array().square() + 1).rsqrt();
  return {.metric = Metric::angular,
          .directions = true,
          .projection = (rays.directions.transpose() * gain.asDiagonal()).cast<float>()};
}

constexpr std::array kSpaces{
    SpaceKind{"euclidean", fit_euclidean, true},
    SpaceKind{"standardised", fit_standardised, true},
    SpaceKind{"rescaled", fit_rescaled, true},
    SpaceKind{"ranks", fit_ranks, true},
    SpaceKind{"cosine", fit_cosine},
    SpaceKind{"roots", fit_roots},
    SpaceKind{"tfidf", fit_tfidf},
    SpaceKind{"angular", fit_angular, false, Metric::angular},
    SpaceKind{"whitened", fit_whitened, false, Metric::angular},
};

}  // namespace

const SpaceSample::Spreads& SpaceSample::spreads() {
  if (spreads_) return *spreads_;
  const Index n = points.rows();
  const Matrix blank(1, points.cols());
  Spreads& found = spreads_.emplace(Spreads{blank, blank, blank, blank});
  Matrix least = blank;
  parallel_blocks(points.cols(), kSpreadColumns, [&](Index first, Index count) {
    const Matrix block = points.transposed().middle_rows(first, count).transposed().copy<double>();
    using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
    Row centre(count);
    for (Index j = 0; j < count; ++j)
      centre[j] = median_of(Vector(block.col(j).head(std::min<Index>(n, 31))));
    Row low = centre, high = centre, absolute = Row::Zero(count), sum = absolute,
        squares = absolute;
    for (const auto row : block.array().rowwise()) {
      low = low.min(row);
      high = high.max(row);
      absolute += (row - centre).abs() * (1.0 / n);
    }
    // In units of the range, so that no square overflows.
    const Row unit = (high - low).unaryExpr(&inverse_or_zero);
    for (const auto row : block.array().rowwise()) {
      sum += (row - centre) * unit;
      squares += ((row - centre) * unit).square();
    }
    least.middleCols(first, count) = low;
    found.centre.middleCols(first, count) = centre;
    found.absolute.middleCols(first, count) = absolute;
    found.range.middleCols(first, count) = high - low;
    found.deviation.middleCols(first, count) =
        (squares / n - (sum / n).square()).max(0).sqrt() * (high - low);
  });
  found.nonnegative = least.minCoeff() >= 0;
  return found;
}

const Principal& SpaceSample::rays() {
  if (rays_) return *rays_;
  const Space unit{.directions = true};
  const Index count = rank.value_or(kAngularDirections);
  if (!points.is_sparse())
    return rays_.emplace(principal_directions(unprojected(unit, points), count, seed));
  require_memory(24.0 * count * points.cols(), "comparing sparse points by angle",
                 "try the space cosine");
  return rays_.emplace(principal_directions(unprojected_sparse(unit, points),
                                            scaled_centre(unit, points.cols()), count, seed));
}

int SpaceSample::bearable_whitening(int wanted) {
  const Index found = rays().values.size();
  const bool low_rank =
      found < std::min<Index>({points.rows(), points.cols(), rank.value_or(kAngularDirections)});
  const Index level = std::min<Index>(
      {wanted, found, low_rank ? found : points.rows() / kPointsPerWhitenedDirection});
  if (level < kLeastWhitening) return 0;
  // A spectrum that is level already gains nothing.
  return rays().values[0] < 2 * rays().values[level - 1] ? 0 : static_cast<int>(level);
}

const SpaceKind& find_space(std::string_view name) { return named_row(kSpaces, "space", name); }

std::vector<std::string> space_names() { return names_of(kSpaces); }

void refit_projection(Space& space, Index n, const std::function<MatrixF(Index, Index)>& rows) {
  for (int step = 0; step < kPowerSteps; ++step) {
    MatrixF& basis = space.projection;
    const Index per_task = padded_to(pieces_for(n, kRefitTasks), kRowTile);
    std::vector<MatrixF> sums(pieces_for(n, per_task), MatrixF::Zero(basis.rows(), basis.cols()));
    parallel_blocks(n, per_task, [&](Index first, Index count) {
      for (Index done = 0; done < count; done += kRowTile) {
        const MatrixF tile = rows(first + done, std::min(kRowTile, count - done));
        multiply(tile, Op::transposed, map_tile(tile, basis), Op::plain, sums[first / per_task], 1,
                 1);
      }
    });
    for (std::size_t task = 1; task < sums.size(); ++task) sums[0] += sums[task];
    MatrixF directions = sums[0].transpose();
    if (!directions.allFinite() || directions.isZero(0)) return;
    orthonormalise_rows(directions);
    basis = directions.transpose();
  }
}

}  // namespace lnrsi

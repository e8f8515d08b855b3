#include "rpca/layout.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "linalg/quantile.hpp"
#include "rpca/factors.hpp"
#include "rpca/variation.hpp"

namespace lnrsi {
namespace {

/// With fewer rows or columns, nothing tells noise from signal.
constexpr Index kFewestForNoise = 3;
/// A sample has this many rows for each column, which adds at most 6% to the error from noise, and
/// at least this many entries.
constexpr Index kSampledPerColumn = 8;
constexpr Index kLeastSampledEntries = 400'000;
/// Columns are in several units if the largest is this many times the median, or the upper quartile
/// this many times the lower.
constexpr double kOtherUnit = 100;
constexpr double kSeveralUnits = 6;
constexpr Index kRoughlySizedRows = 9;

/// Those two ratios of the varying columns' sizes, each over its limit.
Eigen::Array2d disparities(const Matrix& rows, const std::vector<Index>& varying) {
  Vector sizes = column_sizes(rows, kRoughlySizedRows)(varying);
  const auto at = [&](double share) { return quantile_in_place(sizes, share); };
  return {at(1) / at(0.5) / kOtherUnit, at(0.75) / at(0.25) / kSeveralUnits};
}

/// A unit scales both a column's values and their changes. Dark pixels differ from bright ones only
/// in the first, and busy ones only in the second.
bool is_in_one_unit(const Points& points) {
  const Matrix rows = points.copy<double>(Random(0).sample(points.rows(), kRoughlySizedRows));
  const std::vector<Index> varying = find_variation(rows).columns;
  const Eigen::Array<bool, 2, 1> alike = disparities(rows, varying) < 1;
  if (alike.all()) return true;
  const Matrix changes = rows.topRows(rows.rows() - 1) - rows.bottomRows(rows.rows() - 1);
  return (alike || disparities(changes, varying) < 1).all();
}

}  // namespace

bool may_have_noise(Index n, Index d, const RpcaOptions& options) {
  if (options.noise) return *options.noise > 0;
  return !options.weight && std::min(n, d) >= kFewestForNoise;
}

Layout::Layout(const Points& points, const RpcaOptions& options) {
  // The convex problem's optimum needs every entry, and the l2,1 norm needs rows to stay rows.
  const bool is_free =
      options.norm == ErrorNorm::l1 && may_have_noise(points.rows(), points.cols(), options);
  is_turned_ = is_free && points.cols() > 2 * points.rows() && !points.is_sparse() &&
               (options.noise || is_in_one_unit(points));
  rows_ = is_turned_ ? points.transposed() : points;
  const Index enough = std::max(kSampledPerColumn * cols(), kLeastSampledEntries / cols());
  sampled_rows_ = is_free && 3 * enough < 2 * rows() ? enough : rows();
}

Matrix Layout::sample(Index count) const {
  return rows_.copy<double>(Random(0).sample(rows(), count));
}

Matrix Layout::block(Index first, Index count) const {
  const Points rows = rows_.middle_rows(first, count);
  // Read along the input's own rows, and turned in the cache.
  return is_turned_ ? Matrix(rows.transposed().copy<double>().transpose()) : rows.copy<double>();
}

}  // namespace lnrsi

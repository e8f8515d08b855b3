#include "rpca/decomposition.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "rpca/leverage.hpp"
#include "rpca/noisy_fit.hpp"
#include "rpca/pursuit.hpp"
#include "rpca/regression.hpp"
#include "rpca/variation.hpp"

namespace lnrsi {
namespace {

/// Outside these the answer is the same, L = 0 or S = 0, and the arithmetic could overflow.
constexpr double kLeastUsefulWeight = 1e-12;
constexpr double kMostUsefulWeight = 2;
/// An exact split with this many unknowns for each entry is fitting noise.
constexpr double kCrowdedShare = 0.7;
/// With this few, any sample gives the same components.
constexpr double kEasyShare = 0.3;
constexpr Index kSamplePerPilot = 4;
constexpr Index kThinShape = 20;
constexpr Index kSizedRows = 1000;
constexpr Index kScaledRows = 256;
/// Without noise, residuals within this many tolerances are what is left of the fit.
constexpr double kDroppedTolerances = 10;
/// The solvers hold their input, two iterates, and a decomposition at full rank with its workspace.
constexpr double kSolverMatrices = 5;
constexpr double kSquareMatrices = 7;
/// The three parts, and a factor at half the full rank.
constexpr double kResultMatrices = 3.5;

void scale_columns(Matrix& matrix, const Vector& factors) {
  parallel_blocks(matrix.rows(), kScaledRows, [&](Index first, Index count) {
    matrix.middleRows(first, count).array().rowwise() *= factors.transpose().array();
  });
}

/// The l2,1 solver has no sign of noise on its way, but ends with it in one part or the other.
bool holds_noise(const RpcaResult& exact) {
  const auto [n, d] = std::pair(exact.sparse.rows(), exact.sparse.cols());
  return 2 * exact.model.components.rows() > std::min(n, d) ||
         2 * (exact.sparse.array() != 0).count() > n * d;
}

/// Replaces the sample's coordinates by those of every row.
void regress_all_rows(const Layout& layout, double tolerance, Factors& factors) {
  const Vector sizes = factors.left.colwise().norm() / std::sqrt(factors.left.rows());
  const RowRegression regression(factors.right, sizes, factors.has_noise ? 1 : 0, tolerance);
  const Vector inverse = factors.units.cwiseInverse();
  factors.left.resize(layout.rows(), factors.right.rows());
  parallel_blocks(layout.rows(), regression.rows_per_block(), [&](Index first, Index count) {
    factors.left.middleRows(first, count) =
        regression.coordinates(layout.block(first, count) * inverse.asDiagonal());
  });
}

/// The same low-rank part, with its columns in other units.
void change_units(const Vector& units, Factors& factors) {
  factors.right *= factors.units.cwiseQuotient(units).asDiagonal();
  factors.units = units;
}

Factors turned_back(Factors factors) {
  const double unit = median_of(factors.units);
  change_units(Vector::Constant(factors.units.size(), unit), factors);
  return {factors.right.transpose(), factors.left.transpose(),
          Vector::Constant(factors.left.rows(), unit), factors.has_noise, factors.error_units};
}

/// A sample of the rows, in its columns' sizes, and the convex solver's answer for it.
struct ConvexFit {
  Matrix data;
  Variation varying;
  Vector sizes;
  double weight = 0;  ///< For all the rows.
  RpcaResult parts;
  Convergence ending;
};

/// The solver stops early once it keeps having more than `freedom` unknowns for each entry that
/// varies.
ConvexFit fit_convex(const Layout& layout, Index rows, double observed,
                     std::optional<double> freedom, RpcaOptions options) {
  ConvexFit fit{layout.sample(rows)};
  fit.varying = find_variation(fit.data);
  fit.sizes = column_sizes(fit.data, kSizedRows);
  // A given weight or noise speaks of the data as it is.
  if (options.weight || options.noise > 0) fit.sizes.setConstant(median_of(fit.sizes));
  scale_columns(fit.data, fit.sizes.cwiseInverse());
  if (options.weight) {
    fit.weight = *options.weight;
  } else if (options.norm == ErrorNorm::l1) {
    fit.weight = 1 / std::sqrt(observed * std::max(layout.rows(), layout.cols()));
  } else {
    fit.weight = separating_row_weight(fit.data);
  }
  const double weight = fit.weight * std::sqrt(static_cast<double>(layout.rows()) / rows);
  // A sample's own errors reach every row through the components.
  if (rows < layout.rows()) options.tolerance /= kDroppedTolerances;
  if (freedom) *freedom *= observed * fit.varying.rows.size() * fit.varying.columns.size();
  fit.parts = pursue_components(fit.data, std::clamp(weight, kLeastUsefulWeight, kMostUsefulWeight),
                                options, freedom);
  fit.ending = *std::move(fit.parts.summary.convergence);
  return fit;
}

/// Without noise to average, an easy problem's components show in a much smaller sample.
ConvexFit fit_enough_rows(const Layout& layout, double observed, bool seeks_noise,
                          const RpcaOptions& options) {
  if (!seeks_noise || options.norm != ErrorNorm::l1)
    return fit_convex(layout, layout.rows(), observed, {}, options);
  if (layout.sampled_rows() < layout.rows() && !options.noise) {
    ConvexFit pilot =
        fit_convex(layout, layout.sampled_rows() / kSamplePerPilot, observed, kEasyShare, options);
    if (pilot.ending.status == Status::converged) return pilot;
  }
  return fit_convex(layout, layout.sampled_rows(), observed, kCrowdedShare, options);
}

}  // namespace

double decomposition_bytes(const Layout& layout) {
  const double cols = layout.cols();
  const double side = std::min<double>(cols, layout.sampled_rows());
  return sizeof(double) *
         std::max(kSolverMatrices * layout.sampled_rows() * cols + kSquareMatrices * side * side,
                  kResultMatrices * layout.rows() * cols);
}

RpcaResult decompose(const Points& points, const Layout& layout, double observed,
                     const RpcaOptions& options) {
  const bool by_entry = options.norm == ErrorNorm::l1;
  const bool seeks_noise = may_have_noise(points.rows(), points.cols(), options);
  auto [data, varying, sizes, weight, convex, ending] =
      fit_enough_rows(layout, observed, seeks_noise, options);
  RpcaResult result = std::move(convex);
  const bool refits = options.noise > 0 || ending.status == Status::planned_stop ||
                      (seeks_noise && !by_entry && holds_noise(result));

  Factors factors;
  double noise = 0;
  if (refits) {
    RpcaOptions scaled = options;
    if (options.noise) scaled.noise = *options.noise / sizes[0];
    if (by_entry && std::ssize(varying.rows) < data.rows()) {  // All rows are regressed below.
      for (Matrix* part : {&data, &result.low_rank})
        *part = Matrix((*part)(varying.rows, Eigen::all));
    }
    NoisyFit fit =
        fit_beside_noise(data, varying.columns, std::exchange(result, {}), scaled, ending);
    factors = std::move(fit.factors);
    factors.units.array() *= sizes.array();
    if (factors.has_noise)
      noise = options.noise.value_or(median_of(Vector(fit.noise.cwiseProduct(sizes))));
  } else {
    factors = {times_transposed(result.low_rank, result.model.components), result.model.components,
               sizes};
  }
  data.resize(0, 0);

  // The convex optimum misplaces the errors of some short rows, which the regression mends.
  const bool is_thin = seeks_noise && by_entry && layout.cols() <= kShortRow &&
                       layout.rows() >= kThinShape * layout.cols();
  const bool is_finished = !refits && !is_thin && layout.sampled_rows() == layout.rows();
  if (!is_finished) result = {};
  if (!is_finished && by_entry) regress_all_rows(layout, options.tolerance, factors);
  if (!factors.has_noise) change_units(sizes, factors);
  if (layout.is_turned()) factors = turned_back(std::move(factors));
  describe_factors(factors, result.model);
  if (is_finished) {
    for (Matrix* part : {&result.low_rank, &result.sparse}) {
      scale_columns(*part, sizes);
      if (layout.is_turned()) part->transposeInPlace();
    }
    result.noise = on_huge_pages<Matrix>(points.rows(), points.cols());
    result.noise.setZero();
  } else {
    RpcaSplit parts =
        split_by(factors, points, options.norm, kDroppedTolerances * options.tolerance);
    result.low_rank = std::move(parts.low_rank);
    result.sparse = std::move(parts.sparse);
    result.noise = std::move(parts.noise);
  }
  result.model.norm = options.norm;
  result.model.weight = std::clamp(weight, kLeastUsefulWeight, kMostUsefulWeight);
  result.summary = {.convergence = std::move(ending)};
  result.summary.set("weight", weight);
  result.summary.set("noise", noise);
  return result;
}

}  // namespace lnrsi

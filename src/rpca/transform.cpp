#include <algorithm>
#include <cmath>
#include <limits>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "lnrsi/rpca.hpp"
#include "rpca/components.hpp"
#include "rpca/error_step.hpp"
#include "rpca/factors.hpp"
#include "rpca/regression.hpp"

namespace lnrsi {
namespace {

constexpr Index kTransformRows = 16;
constexpr double kTransformTolerance = 1e-8;
constexpr int kTransformIterations = 500;
/// A plain robust regression needs about this many entries for each coordinate.
constexpr Index kEntriesPerCoordinate = 3;
/// Without noise, residuals within this share of their unit are what is left of the fit.
constexpr double kExactResidual = 1e-6;

/// Minimises weight |row - c V| over the coordinates c. With too few entries to tell errors from
/// signal, sum(c^2 / 2 sigma) is added: the row's share of the nuclear norm in the fitted problem.
Vector robust_coordinates(const RpcaModel& model, const Points& point) {
  const Index d = point.cols();
  const double unit = typical_size(point, model.norm);
  const Vector row = point.copy<double>().transpose() / unit;
  const Index observed = d - row.array().isNaN().count();
  const bool use_prior = model.components.rows() * kEntriesPerCoordinate > observed;

  double threshold = first_threshold(model.weight);
  Vector coordinates(model.components.rows());
  Vector low_rank = Vector::Zero(d);
  Vector dual = Vector::Zero(d);
  Vector target = Vector::Zero(d);
  Vector scratch(d);
  const auto step_error = [&] {
    scratch = row;
    return error_step(model.norm, model.weight * threshold, d, scratch.data(), low_rank.data(),
                      dual.data(), target.data());
  };
  const double size = std::sqrt(step_error().dual);
  Pace pace(kTransformTolerance);
  for (int i = 0; i < kTransformIterations && !pace.converged(); ++i) {
    coordinates.noalias() = model.components * target;
    if (use_prior) coordinates.array() /= 1 + threshold * unit / model.singular_values.array();
    low_rank.noalias() = model.components.transpose() * coordinates;
    const double factor = pace.observe(step_error(), size);
    threshold *= factor;
    rescale_state(factor, d, dual.data(), target.data());
  }
  return unit * coordinates;
}

/// The model as it was fitted, with each column in its own unit.
RpcaModel in_own_units(const RpcaModel& model, const Points& points) {
  check_points(points, Missing::allowed);
  check_components(model.components, model.singular_values, model.weight, points);
  RpcaModel own = model;
  if (model.units.size() == 0) own.units = Vector::Ones(points.cols());
  if (own.units.size() != points.cols() || !own.units.allFinite() || own.units.minCoeff() <= 0) {
    throw InputError("the model is damaged: it needs a positive unit for each feature");
  }
  own.rows = std::max<Index>(1, model.rows);
  if (model.components.rows() == 0) return own;
  Svd<double> svd = thin_svd<double>(model.singular_values.asDiagonal() * model.components *
                                     own.units.cwiseInverse().asDiagonal());
  own.components = std::move(svd.right);
  own.singular_values = svd.values.cwiseMax(std::numeric_limits<double>::min());
  return own;
}

/// Calls visit(first, rows, coordinates) on blocks of the points, all in the model's own units.
template <typename Visit>
void each_fitted_block(const RpcaModel& own, const Points& points, const Visit& visit) {
  const RowRegression regression(own.components, own.singular_values / std::sqrt(own.rows), 1,
                                 kTransformTolerance);
  parallel_blocks(points.rows(), own.has_noise ? regression.rows_per_block() : kTransformRows,
                  [&](Index first, Index count) {
                    const Matrix rows = points.middle_rows(first, count).copy<double>() *
                                        own.units.cwiseInverse().asDiagonal();
                    if (own.has_noise) return visit(first, rows, regression.coordinates(rows));
                    Matrix coordinates(count, own.components.rows());
                    for (Index i = 0; i < count && coordinates.cols() > 0; ++i) {
                      coordinates.row(i) = robust_coordinates(own, rows.row(i));
                    }
                    visit(first, rows, coordinates);
                  });
}

Factors factors_of(const RpcaModel& model, const Points& points) {
  const RpcaModel own = in_own_units(model, points);
  Matrix left(points.rows(), own.components.rows());
  each_fitted_block(own, points, [&](Index first, const Matrix&, const Matrix& coordinates) {
    left.middleRows(first, coordinates.rows()) = coordinates;
  });
  return {std::move(left), own.components, own.units, own.has_noise, own.error_units};
}

}  // namespace

Matrix robust_transform(const RpcaModel& model, const Points& points, const Execution& execution) {
  const Job job(execution);
  const Factors factors = factors_of(model, points);
  return times(factors.left,
               times_transposed(factors.right * factors.units.asDiagonal(), model.components));
}

RpcaSplit robust_split(const RpcaModel& model, const Points& points, const Execution& execution) {
  const Job job(execution);
  require_memory(sizeof(double) * points.rows() * (3.0 * points.cols() + model.components.rows()),
                 text("splitting ", points.rows(), " points"), "split fewer at a time");
  return split_by(factors_of(model, points), points, model.norm, kExactResidual);
}

Vector robust_scores(const RpcaModel& model, const Points& points, const Execution& execution) {
  const Job job(execution);
  const RpcaModel own = in_own_units(model, points);
  const Vector per_size = std::sqrt(own.rows) * own.singular_values.cwiseInverse();
  Vector scores(points.rows());
  each_fitted_block(own, points, [&](Index first, const Matrix& rows, const Matrix& coordinates) {
    Vector parts(coordinates.cols() + rows.cols());
    for (Index i = 0; i < rows.rows(); ++i) {
      const auto missing = rows.row(i).array().isNaN();
      const Matrix residuals = missing.select(0, rows.row(i) - coordinates.row(i) * own.components);
      parts << coordinates.row(i).transpose().cwiseProduct(per_size),
          residuals.transpose() / (own.has_noise ? 1 : kExactResidual);
      scores[first + i] =
          -parts.blueNorm() / std::sqrt(std::max<Index>(1, rows.cols() - missing.count()));
    }
  });
  return scores;
}

}  // namespace lnrsi

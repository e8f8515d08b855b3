#include <cmath>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "lnrsi/rpca.hpp"
#include "rpca/components.hpp"
#include "rpca/error_step.hpp"

namespace lnrsi {
namespace {

constexpr Index kTransformRows = 16;
constexpr double kTransformTolerance = 1e-8;
constexpr int kTransformIterations = 500;
/// A plain robust regression needs about this many entries for each coordinate.
constexpr Index kEntriesPerCoordinate = 3;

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

}  // namespace

Matrix robust_transform(const RpcaModel& model, const Points& points, const Execution& execution) {
  const Job job(execution);
  check_points(points, Missing::allowed);
  check_components(model.components, model.singular_values, model.weight, points);
  Matrix coordinates(points.rows(), model.components.rows());
  if (coordinates.cols() == 0) return coordinates;
  parallel_each(points.rows(), kTransformRows, [&](Index i) {
    coordinates.row(i) = robust_coordinates(model, points.middle_rows(i, 1));
  });
  return coordinates;
}

}  // namespace lnrsi

#include "lnrsi/cleaning.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "linalg/tiles.hpp"
#include "rpca/components.hpp"
#include "rpca/error_step.hpp"
#include "rpca/leverage.hpp"
#include "rpca/pursuit.hpp"

namespace lnrsi {
namespace {

/// The subspace is learned on this many points, or on more if that is too few for each feature.
constexpr Index kCleaningSample = 4000;
constexpr Index kCleaningPointsPerFeature = 8;
constexpr double kCleaningTolerance = 1e-5;
constexpr int kCleaningIterations = 200;
constexpr double kCleaningMatrices = 6;
/// Cleaning that leaves less than this share of a point's length is undone.
constexpr double kLeastKeptLength = 0.2;
constexpr int kMostNewtonSteps = 30;
constexpr double kNewtonTolerance = 1e-9;

/// Given D's singular values s, a point with coordinates c is cleaned to c s / (s + t), where t is
/// the least value at which sum(c^2 / (s + t)^2) + outside / t^2 is at most gamma^2. `outside` is
/// its squared distance from D's span. Newton's method on the inverse root rises to t steadily.
double cleaning_strength(const Eigen::ArrayXd& squares, double outside,
                         const Eigen::ArrayXd& values, double gamma) {
  double strength = std::sqrt(outside) / gamma;
  for (int step = 0; step < kMostNewtonSteps; ++step) {
    double sum = outside > 0 ? outside / (strength * strength) : 0;
    double slope = outside > 0 ? sum / strength : 0;
    for (Index j = 0; j < values.size(); ++j) {
      const double inverse = 1 / (values[j] + strength);
      sum += squares[j] * inverse * inverse;
      slope += squares[j] * inverse * inverse * inverse;
    }
    const double excess = std::sqrt(sum) / gamma - 1;
    if (excess < kNewtonTolerance) break;
    strength += excess * sum / slope;
  }
  return strength;
}

void clean_tile(const CleaningModel& model, Matrix& rows) {
  const double unit = model.singular_values[0];  // Keeps squares within range.
  const Eigen::ArrayXd values = model.singular_values / unit;
  Matrix coordinates = map_tile(rows, model.components, Op::transposed);
  Eigen::ArrayXd squares(values.size());
  std::vector<bool> survives(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    const double length_squared = (rows.row(i) / unit).squaredNorm();
    squares = (coordinates.row(i) / unit).cwiseAbs2();
    const double outside = std::max(0.0, length_squared - squares.sum());
    const double strength = cleaning_strength(squares, outside, values, model.gamma);
    coordinates.row(i).array() *= (values / (values + strength)).transpose();
    survives[i] = (coordinates.row(i) / unit).norm() > kLeastKeptLength * std::sqrt(length_squared);
  }
  const Matrix cleaned = map_tile(coordinates, model.components);
  for (Index i = 0; i < rows.rows(); ++i) {
    if (survives[i]) rows.row(i) = cleaned.row(i);
  }
}

}  // namespace

CleaningModel fit_cleaning(const Points& points, const CleaningOptions& options) {
  const Job job(options.execution);
  check_points(points, Missing::refused);
  if (options.gamma && !(*options.gamma > 0)) {
    throw InputError(text("gamma is ", *options.gamma, ", but must be more than 0"));
  }
  const Index n = points.rows();
  const Index d = points.cols();
  const Index count = std::min(n, std::max(kCleaningSample, kCleaningPointsPerFeature * d));
  require_memory(kCleaningMatrices * sizeof(double) * count * d, "cleaning");
  Matrix sample = points.copy<double>(Random(options.seed).sample(n, count));
  const double unit = typical_size(sample, ErrorNorm::l21);
  sample /= unit;

  // With more points of the same kind, singular values grow and leverages shrink by this factor.
  const double growth = std::sqrt(static_cast<double>(n) / static_cast<double>(count));
  const double weight = options.gamma ? *options.gamma * growth : cautious_row_weight(sample);
  const double gamma = options.gamma.value_or(weight < 1 ? weight / growth : 1);
  // No leverage exceeds 1; below 1 / sqrt(count) the optimum is D = 0, which keeps nothing.
  if (weight >= 1 || weight * weight * count < 1) return {gamma, Matrix(0, d), Vector()};
  RpcaModel model = pursue_components(sample, weight,
                                      {.norm = ErrorNorm::l21,
                                       .tolerance = kCleaningTolerance,
                                       .max_iterations = kCleaningIterations})
                        .model;
  return {gamma, std::move(model.components), unit * growth * model.singular_values};
}

template <typename Scalar>
RowMatrix<Scalar> apply_cleaning(const CleaningModel& model, const Points& points,
                                 const Execution& execution) {
  const Job job(execution);
  check_points(points, Missing::refused);
  check_components(model.components, model.singular_values, model.gamma, points);
  require_memory(static_cast<double>(sizeof(Scalar)) * points.rows() * points.cols(),
                 "the cleaned data");
  RowMatrix<Scalar> cleaned(points.rows(), points.cols());
  parallel_blocks(points.rows(), kRowTile, [&](Index first, Index count) {
    Matrix rows = points.middle_rows(first, count).copy<double>();
    if (model.components.rows() > 0) clean_tile(model, rows);
    cleaned.middleRows(first, count) = rows.cast<Scalar>();
  });
  return cleaned;
}

Matrix clean_columns(const Points& points, const CleaningOptions& options) {
  const Job job(options.execution);
  return apply_cleaning<double>(fit_cleaning(points, options), points);
}

template Matrix apply_cleaning<double>(const CleaningModel&, const Points&, const Execution&);
template MatrixF apply_cleaning<float>(const CleaningModel&, const Points&, const Execution&);

}  // namespace lnrsi

#include "rpca/leverage.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/partial_svd.hpp"
#include "linalg/quantile.hpp"
#include "linalg/scaling.hpp"
#include "rpca/error_step.hpp"

namespace lnrsi {
namespace {

/// A leverage of more than this many medians stands out.
constexpr double kOddLeverage = 1.5;
/// The margin over the largest ordinary leverage.
constexpr double kLeverageMargin = 1.1;
/// Directions weaker than this share of the data's norm are ignored.
constexpr double kWeakestDirection = 1e-5;

Svd<double> significant_svd(const Matrix& points) {
  return svd_above(points, kWeakestDirection * points.norm());
}

/// Leverages that discount the directions whose singular value is below about `noise`.
Vector leverages_of(const Svd<double>& svd, double noise) {
  const Vector gains = (svd.values.array() / (svd.values.array() + noise)).square();
  Vector leverages(svd.left.rows());
  for (Index i = 0; i < leverages.size(); ++i) {
    leverages[i] = std::sqrt(svd.left.row(i).cwiseAbs2().dot(gains));
  }
  return leverages;
}

/// Zero rows have no say in what is ordinary.
double odd_leverage(const Vector& leverages) {
  std::vector<double> positive;
  for (const double leverage : leverages) {
    if (leverage > kWeakestDirection * kWeakestDirection) positive.push_back(leverage);
  }
  return positive.empty() ? 1 : kOddLeverage * median_of(std::move(positive));
}

/// The noise level at which odd points stand out most, or 0 if they never do.
double most_revealing_noise(const Svd<double>& svd) {
  const auto contrast = [&](double noise) {
    const Vector leverages = leverages_of(svd, noise);
    return (leverages.array() / odd_leverage(leverages) - 1).max(0).sum();
  };
  double best_noise = 0;
  double best = contrast(0);
  // A unit-length point's own direction has a singular value of at most 1.
  for (const double noise : {0.003, 0.01, 0.03, 0.1, 0.3}) {
    const double found = contrast(noise);
    if (found > best) best_noise = noise;
    best = std::max(best, found);
  }
  return best_noise;
}

}  // namespace

double cautious_row_weight(const Matrix& points) {
  const Vector leverages = leverages_of(significant_svd(points), 0);
  const double odd = odd_leverage(leverages);
  return odd < leverages.maxCoeff() ? odd : 1;
}

double separating_row_weight(const Points& points) {
  Matrix rows = points.copy<double>();
  rows = rows.array().isNaN().select(0, rows / typical_size(points, ErrorNorm::l21));
  double noise = 0;
  {
    const Svd<double> directions = significant_svd(unit_rows<double>(rows));
    noise = most_revealing_noise(directions);
    const Vector leverages = leverages_of(directions, noise);
    const double odd = odd_leverage(leverages);
    for (Index i = 0; i < rows.rows(); ++i) {
      if (leverages[i] > odd) rows.row(i).setZero();
    }
  }
  const double ordinary = leverages_of(significant_svd(rows), noise).maxCoeff();
  return ordinary > 0 ? std::min(1.0, kLeverageMargin * ordinary) : 1;
}

}  // namespace lnrsi

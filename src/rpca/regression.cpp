#include "rpca/regression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "rpca/factors.hpp"

namespace lnrsi {
namespace {

/// Residuals are first clamped at twice their clamped mean (Huber's loss), which holds against
/// errors in up to half of them. For Gaussian noise, that limit settles at this many deviations.
constexpr double kLimitPerDeviation = 1.47;
/// A stage ends, and the last one does, once a step is this share of the noise for each coordinate.
constexpr double kStageStep = 0.3;
constexpr double kLastStep = 0.1;
/// Components are left out while together they are below this share of the noise.
constexpr double kNegligibleRest = 0.5;
constexpr Index kBlockEntries = 1U << 14U;
constexpr Index kFewestBlockRows = 8;
constexpr int kMostRegressionSteps = 200;
/// Other starts are tried for a short row with this many times the usual noise. At higher ranks,
/// few trials would be free of errors.
constexpr double kSuspectNoise = 3;

constexpr Index kHighestSearchedRank = 8;
constexpr Index kFewestSpareEntries = 4;
constexpr int kStartTrials = 40;
constexpr double kClearlyBetter = 2;

/// Each residual's pull on the fit: itself within `inside`, and `outside` with its sign beyond.
/// Returns the sum of their sizes, clamped at `limit`.
LNRSI_VECTORISED double find_pulls(const double* residuals, Index count, double limit,
                                   double inside, double outside, double* pulls) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index j = 0; j < count; ++j) {
    const double residual = std::isnan(residuals[j]) ? 0 : residuals[j];
    const double size = std::abs(residual);
    pulls[j] = size <= inside ? residual : std::copysign(outside, residual);
    sum += size < limit ? size : limit;
  }
  return sum;
}

/// The size of the residual that half of the row's spare entries stay within.
double middle_residual(const Vector& residuals, const std::vector<Index>& seen, Index rank) {
  Vector sizes = residuals(seen).cwiseAbs();
  return quantile_in_place(sizes, (1 + static_cast<double>(rank) / sizes.size()) / 2);
}

/// Tries fits through a few entries each (least median of squares). If one is far better, moves the
/// coordinates there and returns its middle residual.
std::optional<double> find_better_start(const Vector& row, const Matrix& basis,
                                        Eigen::Ref<Eigen::RowVectorXd> coordinates) {
  const Index rank = basis.rows();
  std::vector<Index> seen;
  for (Index j = 0; j < row.size(); ++j) {
    if (!std::isnan(row[j])) seen.push_back(j);
  }
  if (std::ssize(seen) < rank + kFewestSpareEntries) return std::nullopt;
  const auto middle_from = [&](const Vector& start) {
    return middle_residual(row - basis.transpose() * start, seen, rank);
  };
  double least = middle_from(coordinates.transpose()) / kClearlyBetter;
  std::optional<double> found;
  Random random(0);
  for (int trial = 0; trial < kStartTrials; ++trial) {
    std::vector<Index> chosen = random.sample(std::ssize(seen), rank);
    for (Index& j : chosen) j = seen[j];
    const Matrix through = basis(Eigen::all, chosen);
    Matrix start = (through * row(chosen)).transpose();
    if (!solve_positive_definite<double>(through * through.transpose(), start)) continue;
    const double middle = middle_from(start.transpose());
    if (!(middle < least)) continue;
    found = least = middle;
    coordinates = start;
  }
  return found;
}

}  // namespace

struct RowRegression::Row {
  Index index = 0;
  double observed = 0;
  double limit = 0;  ///< Huber's.
  double scale = 0;  ///< The noise that errors are told by, or 0 while the loss is Huber's.
};

RowRegression::RowRegression(Matrix basis, const Vector& sizes, double noise, double tolerance)
    : basis_(std::move(basis)), rests_(sizes.size()), noise_(noise), tolerance_(tolerance) {
  for (Index k = 0; k < sizes.size(); ++k) {
    rests_[k] = sizes.tail(sizes.size() - k).norm() / std::sqrt(basis_.cols());
  }
}

Index RowRegression::rows_per_block() const {
  return std::max(kFewestBlockRows, kBlockEntries / basis_.cols());
}

Matrix RowRegression::coordinates(const Matrix& rows) const {
  const Index rank = basis_.rows();
  Matrix found = Matrix::Zero(rows.rows(), rank);
  if (rank == 0) return found;
  std::vector<Row> states(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    states[i] = {i, std::max<double>(1, rows.cols() - rows.row(i).array().isNaN().count()),
                 2 * rests_[0]};
  }
  Vector noises = Vector::Zero(rows.rows());
  settle(rows, states, found, noises);

  if (rank > kHighestSearchedRank || rows.cols() > kShortRow) return found;
  for (Row state : states) {
    auto own = found.row(state.index);
    if (noises[state.index] <= kSuspectNoise * std::max(noise_, tolerance_ * own.norm())) continue;
    const auto middle = find_better_start(rows.row(state.index), basis_, own);
    if (!middle) continue;
    state.limit = state.scale = std::max({2 * *middle, noise_, tolerance_ * own.norm()});
    settle(rows.row(state.index) - own * basis_, {state}, found, noises);
  }
  return found;
}

void RowRegression::settle(Matrix residuals, std::vector<Row> active, Matrix& coordinates,
                           Vector& noises) const {
  const Index rank = basis_.rows();
  Matrix pulls(residuals.rows(), residuals.cols());
  Matrix steps(residuals.rows(), rank);
  std::vector<char> settled(residuals.rows());
  for (int step = 0; step < kMostRegressionSteps && !active.empty(); ++step) {
    check_interrupt();
    const Index count = std::ssize(active);
    for (Index i = 0; i < count; ++i) {
      Row& row = active[i];
      const double inside = row.scale > 0 ? kFittedUnits * row.scale : row.limit;
      const double sum = find_pulls(&residuals(i, 0), residuals.cols(), row.limit, inside,
                                    row.scale > 0 ? 0 : row.limit, &pulls(i, 0));
      row.limit = 2 * sum / row.observed;
      noises[row.index] = row.limit / kLimitPerDeviation / std::max(0.5, 1 - rank / row.observed);
    }
    multiply(pulls.topRows(count), Op::plain, basis_, Op::transposed, steps.topRows(count));
    for (Index i = 0; i < count; ++i) {
      settled[i] = advance(active[i], noises[active[i].index], steps.row(i),
                           coordinates.row(active[i].index));
    }
    multiply(steps.topRows(count), Op::plain, basis_, Op::plain, residuals.topRows(count), -1, 1);
    for (Index i = count - 1; i >= 0; --i) {
      if (!settled[i]) continue;
      active[i] = active.back();
      active.pop_back();
      residuals.row(i) = residuals.row(std::ssize(active));
    }
  }
}

/// Trims the step to the components that count so far, and takes it. Returns whether it was the
/// last.
bool RowRegression::advance(Row& row, double noise, Eigen::Ref<Eigen::RowVectorXd> step,
                            Eigen::Ref<Eigen::RowVectorXd> coordinates) const {
  const double root = std::sqrt(basis_.cols());
  const double size = coordinates.norm() / root;
  const double least = std::max({noise_, tolerance_ * size, std::numeric_limits<double>::min()});
  const double scale = std::max(least, row.scale > 0 ? row.scale : noise);
  const bool is_last = row.scale > 0 && scale < 1.1 * least;  // The least may move a little.
  const double rest = kNegligibleRest * scale / std::max(1.0, std::max(size, scale) / rests_[0]);
  Index used = is_last ? step.size() : 1;
  while (used < step.size() && rests_[used] > rest) ++used;
  step.tail(step.size() - used).setZero();
  coordinates += step;

  // With entries missing, a step goes only that share of the way.
  const double left = step.norm() * basis_.cols() / row.observed / std::sqrt(used) / scale;
  if (is_last) return left <= kLastStep;
  if (row.scale > 0) {
    row.scale = std::max(least, std::min(noise, left <= kStageStep ? scale / 2 : scale));
  } else if (left <= kStageStep) {
    row.scale = scale;
  }
  return false;
}

}  // namespace lnrsi

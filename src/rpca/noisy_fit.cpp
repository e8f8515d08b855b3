#include "rpca/noisy_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/job.hpp"
#include "base/vectorised.hpp"
#include "linalg/partial_svd.hpp"
#include "linalg/proximal.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

constexpr double kDeviationsPerMedian = 1.4826;
/// Residuals within this many rough deviations give a finer one, which is too small by this share.
constexpr double kTrimmedDeviations = 3;
constexpr double kTrimmedShare = 0.987;
constexpr Index kMostMeasuredRows = 1000;
/// No column counts as this much calmer than the median one, for its size.
constexpr double kCalmestColumn = 0.03;
/// A column that is all noise has a deviation of 1.5 times its size.
constexpr double kNoisiestColumn = 2;
/// A stage ends, and the last one does, once a step moves the fit by this share of the error that
/// the noise gives it.
constexpr double kSettledStage = 1;
constexpr double kSettledFit = 0.3;
/// Entries that cross the limit to and fro can keep a stage moving, so it has at most this many
/// steps.
constexpr int kLongestStage = 40;
/// Components join together if they are at least this share of the strongest new one.
constexpr double kJoiningShare = 0.5;
/// The first stage clamps residuals at this many units (Huber's loss), and leaves none out.
constexpr double kRoughUnits = 1.5;
/// Noise within this many tolerances is none.
constexpr double kExactTolerances = 10;
constexpr double kChanceResiduals = 10;
constexpr double kUnlimited = std::numeric_limits<double>::max();
constexpr Index kFewestLevels = 8;
constexpr Index kNoiseColumns = 16;
constexpr Index kNoiseRows = 64;

/// The singular value below which a component of a matrix with unit noise does more harm than good
/// (Gavish and Donoho, 2014).
double least_useful_value(Index n, Index d) {
  const double shape = static_cast<double>(std::min(n, d)) / std::max(n, d);
  const double factor =
      2 * (shape + 1) + 8 * shape / (shape + 1 + std::sqrt(shape * shape + 14 * shape + 1));
  return std::sqrt(factor * std::max(n, d));
}

Vector residual_deviations(const Matrix& data, const Matrix& low_rank) {
  const Index stride = pieces_for(data.rows(), kMostMeasuredRows);
  Vector deviations = Vector::Zero(data.cols());
  parallel_each(data.cols(), kNoiseColumns, [&](Index j) {
    std::vector<double> sizes;
    sizes.reserve(data.rows() / stride + 1);
    for (Index i = 0; i < data.rows(); i += stride) {
      if (!std::isnan(data(i, j))) sizes.push_back(std::abs(data(i, j) - low_rank(i, j)));
    }
    if (sizes.empty()) return;
    const double limit = kTrimmedDeviations * kDeviationsPerMedian * quantile_in_place(sizes, 0.5);
    std::erase_if(sizes, [&](double size) { return size > limit; });
    deviations[j] = Vector::Map(sizes.data(), std::ssize(sizes)).norm() / std::sqrt(sizes.size()) /
                    kTrimmedShare;
  });
  return deviations;
}

/// The noise that rounding alone gives each column whose values are mostly repeats, and otherwise
/// 0. Compressed video repeats itself so exactly that its rounding would else be fitted as signal.
Vector rounding_noise(const Matrix& data) {
  Vector noise = Vector::Zero(data.cols());
  parallel_each(data.cols(), kNoiseColumns, [&](Index j) {
    std::vector<double> values;
    for (Index i = 0; i < data.rows(); i += pieces_for(data.rows(), kMostMeasuredRows)) {
      if (!std::isnan(data(i, j))) values.push_back(data(i, j));
    }
    std::ranges::sort(values);
    const Index distinct = std::unique(values.begin(), values.end()) - values.begin();
    if (distinct < kFewestLevels || 2 * distinct > std::ssize(values)) return;
    const Eigen::Map<Vector> levels(values.data(), distinct);
    noise[j] = (levels.tail(distinct - 1) - levels.head(distinct - 1)).minCoeff() / std::sqrt(12.0);
  });
  return noise;
}

/// A column's unit is the error with which the others predict it. Its residual alone would shrink
/// as it drew a component to itself, and so draw it further.
void measure_noise(const Matrix& data, const Matrix& low_rank, const std::vector<Index>& varying,
                   const Vector& least, NoisyFit& fit) {
  const Matrix& right = fit.factors.right;
  const double free_rows = std::max<double>(1, data.rows() - right.rows()) / data.rows();
  const Eigen::ArrayXd free_shares = (1 - right.colwise().squaredNorm().array()).max(1e-6);
  const Vector measured =
      residual_deviations(data, low_rank).array() / free_shares / std::sqrt(free_rows);
  const double usual = median_of(Vector(measured(varying)));
  Vector units = measured.cwiseMax(usual);
  units(varying) = measured(varying);
  fit.factors.units =
      units.cwiseMin(kNoisiestColumn).cwiseMax(kCalmestColumn * usual).cwiseMax(least);
  fit.noise = fit.factors.units.array() * free_shares.sqrt();
}

LNRSI_VECTORISED double take_row(const double* data, const double* inverse, Index count,
                                 double limit, double clamp, double* low_rank) {
  double taken = 0;
#pragma omp simd reduction(+ : taken)
  for (Index j = 0; j < count; ++j) {
    const double residual = (data[j] - low_rank[j]) * inverse[j];
    const bool takes = std::abs(residual) <= limit;
    low_rank[j] = low_rank[j] * inverse[j] + (takes ? clamp_magnitude(residual, clamp) : 0);
    taken += takes ? 1.0 : 0.0;
  }
  return taken;
}

/// Replaces the low-rank part by the data in those units, but for NaN and for residuals of more
/// than `limit`. The others are clamped at `clamp`. Returns the share of the entries that it took.
double take_entries(const Matrix& data, const Vector& units, double limit, double clamp,
                    Matrix& low_rank) {
  const Vector inverse = units.cwiseInverse();
  Vector taken(data.rows());
  parallel_each(data.rows(), kNoiseRows, [&](Index i) {
    taken[i] = take_row(&data(i, 0), inverse.data(), data.cols(), limit, clamp, &low_rank(i, 0));
  });
  return std::max(1.0, taken.sum()) / data.size();
}

/// Zeroes the filled-in rows that lie further from the low-rank part than noise would put them.
void drop_odd_rows(const Matrix& data, const Matrix& low_rank, const Vector& units,
                   Matrix& filled) {
  parallel_each(data.rows(), kNoiseRows, [&](Index i) {
    const double length = (filled.row(i) - low_rank.row(i).cwiseQuotient(units.transpose())).norm();
    if (length > longest_ordinary_row(data.row(i).array().isFinite().count()))
      filled.row(i).setZero();
  });
}

/// The size from which a residual is likelier an error than noise. It is lower where errors are
/// many.
double likely_error_units(const Matrix& data, const Matrix& low_rank, const Vector& units) {
  constexpr int kBins = 16;
  constexpr double kBin = kErrorUnits / kBins;
  double counts[kBins] = {};
  for (Index i = 0; i < data.rows(); i += pieces_for(data.rows(), kMostMeasuredRows)) {
    for (Index j = 0; j < data.cols(); ++j) {
      const double size = std::abs(data(i, j) - low_rank(i, j)) / units[j];
      if (size < kErrorUnits) ++counts[static_cast<int>(size / kBin)];
    }
  }
  // The noise is scaled to explain the smallest residuals, where errors are rarest.
  const auto gaussian = [](int bin) { return std::exp(-std::pow((bin + 0.5) * kBin, 2) / 2); };
  const double peak = (counts[0] + counts[1]) / (gaussian(0) + gaussian(1));
  int bin = kBins - 1;
  while (bin > 0 && counts[bin] > 2 * peak * gaussian(bin) + kChanceResiduals) --bin;
  return (bin + 1) * kBin;
}

Factors down_to_widest_gap(const RpcaResult& rough) {
  const Vector& values = rough.model.singular_values;
  Index rank = values.size();
  if (rank > 1) {
    values.head(rank - 1).cwiseQuotient(values.tail(rank - 1)).maxCoeff(&rank);
    ++rank;
  }
  const Matrix right = rough.model.components.topRows(rank);
  return {times_transposed(rough.low_rank, right), right, Vector::Ones(right.cols()), true};
}

class NoisyFitter {
 public:
  NoisyFitter(const Matrix& data, const std::vector<Index>& varying, Factors start,
              const RpcaOptions& options, Convergence& ending)
      : data_(data),
        varying_(varying),
        options_(options),
        ending_(ending),
        fit_{std::move(start)},
        low_rank_(times(fit_.factors.left, fit_.factors.right)),
        least_units_(rounding_noise(data).cwiseMax(options.tolerance)),
        partial_svd_(std::min<Index>(std::min(data.rows(), data.cols()) - (options.noise ? 0 : 1),
                                     options.rank.value_or(data.cols()))) {}

  NoisyFit run() {
    settle(kSettledStage, /*is_rough=*/true);
    do {
      do {
        settle(kSettledStage);
      } while (grow() || lower_given_noise());
      settle(kSettledFit);
    } while (grow());
    fit_.factors.has_noise = !is_exact();
    if (!options_.noise)
      fit_.factors.error_units = likely_error_units(data_, low_rank_, fit_.factors.units);
    return std::move(fit_);
  }

 private:
  [[nodiscard]] Index rank() const { return fit_.factors.right.rows(); }

  [[nodiscard]] bool is_exact() const {
    return !options_.noise &&
           median_of(fit_.factors.units) <= kExactTolerances * options_.tolerance;
  }

  /// Steps until one moves the fit by at most that share of its error. The first stage always
  /// takes a step, so that there is a fit to return.
  void settle(double share, bool is_rough = false) {
    for (int steps = 0; steps < kLongestStage; ++steps) {
      if (ending_.iterations >= options_.max_iterations && fit_.noise.size() > 0) {
        ending_.status = Status::iteration_limit;
        return;
      }
      const double moved = step(rank(), is_rough);
      if (moved <= share * std::sqrt(rank() * (data_.rows() + data_.cols()))) return;
    }
  }

  /// Lets in the strongest components that are waiting. A rank that has once fallen back from
  /// them is not tried again.
  bool grow() {
    if (ending_.status == Status::iteration_limit || rank() >= values_.size() ||
        rank() <= grown_from_)
      return false;
    grown_from_ = rank();
    step((values_.array() >= kJoiningShare * values_[rank()]).count(), false);
    return true;
  }

  /// A given noise is approached from above, or what is not fitted yet would all be errors.
  bool lower_given_noise() {
    if (ending_.status == Status::iteration_limit || !options_.noise ||
        fit_.noise[0] <= *options_.noise)
      return false;
    highest_noise_ = fit_.noise[0] / 2;
    return true;
  }

  /// Returns how far the fit moved, in units.
  double step(Index most_rank, bool is_rough) {
    Factors& factors = fit_.factors;
    measure_noise(data_, low_rank_, varying_, least_units_, fit_);
    if (options_.noise) {
      fit_.noise.setConstant(
          std::max(*options_.noise, std::min(highest_noise_, median_of(fit_.noise))));
      factors.units = fit_.noise;
    }
    Matrix other = low_rank_;
    const bool by_row = options_.norm == ErrorNorm::l21;
    const double share =
        take_entries(data_, factors.units, by_row || is_rough ? kUnlimited : kFittedUnits,
                     is_rough && !by_row ? kRoughUnits : kUnlimited, other);
    if (by_row) drop_odd_rows(data_, low_rank_, factors.units, other);
    Svd<double> svd = partial_svd_.above(
        other, least_useful_value(data_.rows(), data_.cols()) / std::sqrt(share));
    values_ = svd.values;
    const Index kept = std::min(most_rank, values_.size());
    factors.left = svd.left.leftCols(kept) * values_.head(kept).asDiagonal();
    factors.right = svd.right.topRows(kept);
    svd = {};
    other = std::move(low_rank_);
    if (by_row) {  // The odd rows are projected too, so that they may yet prove ordinary.
      low_rank_ = other;
      take_entries(data_, factors.units, kUnlimited, kUnlimited, low_rank_);
      factors.left = times_transposed(low_rank_, factors.right);
    }
    low_rank_.resize(0, 0);
    low_rank_ = times(factors.left, factors.right * factors.units.asDiagonal());

    const double moved = ((low_rank_ - other) * factors.units.cwiseInverse().asDiagonal()).norm();
    ending_.primal_residual = moved / std::max(1.0, values_.norm());
    ending_.history.push_back(ending_.primal_residual);
    ++ending_.iterations;
    return moved;
  }

  const Matrix& data_;
  const std::vector<Index>& varying_;
  const RpcaOptions& options_;
  Convergence& ending_;
  NoisyFit fit_;
  Matrix low_rank_;
  Vector least_units_;
  PartialSvd<double> partial_svd_;
  Vector values_;  ///< All those above the noise at the last step.
  Index grown_from_ = -1;
  double highest_noise_ = kUnlimited;
};

}  // namespace

NoisyFit fit_beside_noise(const Matrix& data, const std::vector<Index>& varying, RpcaResult rough,
                          const RpcaOptions& options, Convergence& ending) {
  Factors start = down_to_widest_gap(rough);
  rough = {};
  ending.status = Status::converged;
  ending.dual_residual = 0;
  return NoisyFitter(data, varying, std::move(start), options, ending).run();
}

}  // namespace lnrsi

#include "cuts/spectral/subspace_iteration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"

namespace lnrsi {
namespace {

constexpr Index kRitzTile = 256;
/// A residual this small beside an eigenvalue fixes that value to about its square.
constexpr double kRoughResidual = 0.15;
/// Rounding the vectors to float leaves about this residual, relative to the largest eigenvalue.
constexpr double kRoundedResidual = 2e-7;
/// Below that floor, only a value that still falls by this share shows work left to do.
constexpr double kFallingShare = 0.03;
/// Products after which the tolerance suffices, even if the eigenvalues are smaller than it.
/// Small graphs get more, up to a fixed number of visits to points and edges.
constexpr double kLeastPatience = 150;
constexpr double kMostPatience = 1500;
constexpr double kPatientVisits = 5e7;
constexpr int kMostProducts = 3000;
/// The recurrence amplifies rounding errors at the very end of its interval, so that is left empty.
constexpr double kUpperPadding = 1.02;
constexpr int kFirstDegree = 18;
constexpr int kHighestDegree = 200;
/// Logarithms of what one filter may amplify by. Past the first, a column that holds some of a
/// lower eigenvector drowns in it; past the second, rounding errors alone do that.
constexpr double kMostGrowth = 9;
constexpr double kMostGrowthOfRounding = 21;
/// The logarithm of the least gain of a wanted vector over the damped ones.
constexpr double kLeastGrowth = 3;

/// Adds up part(first, count) over small tiles, in an order that the threads cannot change.
template <typename Part>
Matrix sum_over_tiles(const Laplacian& laplacian, Index rows, Index cols, const Part& part) {
  const Index per_task = laplacian.rows_per_task();
  std::vector<Matrix> sums(pieces_for(laplacian.size(), per_task));
  parallel_blocks(laplacian.size(), per_task, [&](Index first, Index count) {
    Matrix& sum = sums[first / per_task] = Matrix::Zero(rows, cols);
    for (Index done = 0; done < count; done += kRitzTile) {
      part(first + done, std::min(kRitzTile, count - done), sum);
    }
  });
  for (std::size_t task = 1; task < sums.size(); ++task) sums[0] += sums[task];
  return std::move(sums[0]);
}

class SubspaceIteration {
 public:
  SubspaceIteration(const Laplacian& laplacian, MatrixF start, const RitzGoal& goal)
      : laplacian_(laplacian),
        goal_(goal),
        upper_(kUpperPadding * laplacian.upper_bound()),
        patience_(std::clamp(
            kPatientVisits / ((laplacian.end - laplacian.begin).sum() + 4.0 * laplacian.size()),
            kLeastPatience, kMostPatience)),
        width_(start.cols()),
        y_(std::move(start)),
        image_(on_huge_pages<MatrixF>(y_.rows(), width_)) {}

  RitzPairs run() {
    Convergence ending{.status = Status::iteration_limit};
    for (;; ++ending.iterations) {
      const double before = ending.objective;
      if (!rotate_to_ritz_vectors()) {
        ending.status = Status::breakdown;
        break;
      }
      ending.primal_residual = residuals_.head(std::max<Index>(1, goal_.accurate)).maxCoeff();
      ending.history.push_back(ending.primal_residual);
      ending.objective = values_.head(goal_.wanted).sum();
      falling_ = ending.iterations == 0 || ending.objective < (1 - kFallingShare) * before;
      // A start from a coarser graph has steps in it, which residuals understate.
      if (excess() <= 1 && (ending.iterations > 0 || upper_ == 0)) {
        ending.status = Status::converged;
        break;
      }
      if (products_ >= kMostProducts) break;
      filter();
    }
    return {std::move(values_), std::move(y_), std::move(ending)};
  }

 private:
  /// The Rayleigh-Ritz step. Values and residuals come from a fresh product, so an ill-conditioned
  /// block can cost an iteration but cannot pass for converged.
  bool rotate_to_ritz_vectors() {
    laplacian_.deflate(y_);
    laplacian_.apply(y_, 1, 0, 0, image_);
    const Matrix grams =
        sum_over_tiles(laplacian_, width_, 2 * width_, [&](Index first, Index count, Matrix& sum) {
          Matrix both(count, 2 * width_);
          for (Index i = 0; i < count; ++i) {
            const double root = std::sqrt(laplacian_.mass[first + i]);
            for (Index j = 0; j < width_; ++j) both(i, j) = root * y_(first + i, j);
            for (Index j = 0; j < width_; ++j) both(i, width_ + j) = root * image_(first + i, j);
          }
          multiply(both.leftCols(width_), Op::transposed, both, Op::plain, sum, 1, 1);
        });
    Matrix gram = grams.leftCols(width_);
    gram.diagonal() *= 1 + 1e-12;
    const Eigen::LLT<Matrix> cholesky(gram);
    values_ = Vector::Zero(width_);
    if (cholesky.info() != Eigen::Success || !grams.allFinite()) return false;
    dependence_ =
        (gram.diagonal().array().sqrt() / cholesky.matrixLLT().diagonal().array()).maxCoeff();
    const Matrix whiten = cholesky.matrixL().solve(Matrix::Identity(width_, width_));
    const Matrix projected = times_transposed(times(whiten, grams.rightCols(width_)), whiten);
    const auto pairs = symmetric_eigen<double>(-(projected + projected.transpose()));
    const MatrixF rotation = times(pairs.vectors, whiten).cast<float>();
    parallel_blocks(y_.rows(), laplacian_.rows_per_task(), [&](Index first, Index count) {
      multiply(y_.middleRows(first, count), Op::plain, rotation, Op::transposed,
               image_.middleRows(first, count));
    });
    y_.swap(image_);
    // A strong filter lifts the null space so far that removing it once leaves a trace.
    if (null_space_lifted_) laplacian_.deflate(y_);
    laplacian_.apply(y_, 1, 0, 0, image_);
    products_ += 2;
    measure();
    return true;
  }

  void measure() {
    const Matrix sums =
        sum_over_tiles(laplacian_, 3, width_, [&](Index first, Index count, Matrix& sum) {
          double* const moments = sum.data();
          const Index width = width_;
          for (Index i = first; i < first + count; ++i) {
            const float* const y = &y_(i, 0);
            const float* const image = &image_(i, 0);
            const double mass = laplacian_.mass[i];
#pragma omp simd
            for (Index j = 0; j < width; ++j) {
              moments[j] += mass * y[j] * y[j];
              moments[width + j] += mass * y[j] * image[j];
              moments[2 * width + j] += mass * image[j] * image[j];
            }
          }
        });
    values_ = (sums.row(1).array() / sums.row(0).array()).max(0);
    const Vector squares = sums.row(2).array() / sums.row(0).array();
    residuals_ = (squares - values_.cwiseAbs2()).cwiseMax(0).cwiseSqrt();
  }

  /// The largest ratio of a wanted residual to what is asked of it.
  [[nodiscard]] double excess() const {
    const double floor = (falling_ ? kRoundedResidual : 1) * kRoundedResidual * upper_ + 1e-30;
    // Where eigenvalues lie below the tolerance, meeting it would not yet tell them apart.
    const double rough = std::max(floor, kRoughResidual * values_[goal_.wanted - 1]);
    const bool patient = products_ < patience_;
    double worst = 0;
    for (Index j = 0; j < goal_.wanted; ++j) {
      double asked = j < goal_.accurate ? goal_.tolerance
                                        : std::max(goal_.tolerance, kRoughResidual * values_[j]);
      if (patient) asked = std::min(asked, rough);
      worst = std::max(worst, residuals_[j] / asked);
    }
    return worst;
  }

  /// How fast, per degree, the polynomial that is bounded on [cut, upper] grows at `value`.
  [[nodiscard]] double growth_rate(double value, double cut) const {
    return std::acosh(1 + 2 * std::max(1e-12 * upper_, cut - value) / (upper_ - cut));
  }

  [[nodiscard]] int safe_degree(double cut) const {
    double degree = (kMostGrowthOfRounding - std::log(dependence_)) / growth_rate(0, cut);
    for (Index j = 0; j < goal_.wanted; ++j) {
      const double lowest = std::max(0.0, values_[j] - 4 * residuals_[j]);
      const double impurity = std::clamp(residuals_[j] / (cut - lowest), 1e-30, 1.0);
      degree = std::min(degree, (kMostGrowth - std::log(impurity)) / growth_rate(lowest, cut));
    }
    return static_cast<int>(std::clamp<double>(degree, 2, kHighestDegree));
  }

  /// Damps the spectrum above the block with a Chebyshev polynomial. image_ holds L y on entry.
  void filter() {
    const double last = values_[goal_.wanted - 1];
    // A cluster of eigenvalues may reach past the block, so the cut keeps its distance.
    const double margin = upper_ * std::pow(kLeastGrowth / (2 * degree_), 2);
    const double cut = std::min(0.75 * upper_, std::max(values_.maxCoeff(), last + margin));
    const double enough = (std::log(std::max(1.0, excess())) + 2) / growth_rate(last, cut);
    const int degree = std::min(safe_degree(cut), 1 + static_cast<int>(std::min(degree_, enough)));
    null_space_lifted_ = degree * growth_rate(0, cut) > kMostGrowth;
    degree_ = std::min<double>(kHighestDegree, 1.6 * degree_);

    const auto scale = static_cast<float>(2 / (upper_ - cut));
    const auto shift = static_cast<float>(-(upper_ + cut) / (upper_ - cut));
    parallel_blocks(y_.rows(), laplacian_.rows_per_task(), [&](Index first, Index count) {
      image_.middleRows(first, count) =
          scale * image_.middleRows(first, count) + shift * y_.middleRows(first, count);
    });
    y_.swap(image_);
    for (int step = 1; step < degree; ++step) {
      laplacian_.apply(y_, 2 * scale, 2 * shift, -1, image_);
      y_.swap(image_);
    }
    products_ += degree - 1;
  }

  const Laplacian& laplacian_;
  RitzGoal goal_;
  double upper_;
  double patience_;
  Index width_;
  MatrixF y_;
  MatrixF image_;
  Vector values_;
  Vector residuals_;
  double degree_ = kFirstDegree;
  /// How much the last rotation magnified rounding errors, as its columns were nearly parallel.
  double dependence_ = 1;
  int products_ = 0;
  bool falling_ = true;
  bool null_space_lifted_ = false;
};

}  // namespace

RitzPairs iterate_subspace(const Laplacian& laplacian, MatrixF start, const RitzGoal& goal) {
  return SubspaceIteration(laplacian, std::move(start), goal).run();
}

}  // namespace lnrsi

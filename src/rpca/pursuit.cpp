#include "rpca/pursuit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linalg/proximal.hpp"
#include "rpca/error_step.hpp"
#include "runtime/job.hpp"
#include "runtime/pages.hpp"

namespace lnrsi {
namespace {

/// A tile of rows and its low-rank part stay in the cache between the product and the step.
constexpr Index kPursuitTileEntries = 8192;
/// Singular values within this many tolerances of zero are what is left of the residual.
constexpr double kNegligibleTolerances = 10;
/// Under a binding rank limit the multiplier certifies nothing and never quite settles, so steps
/// are measured against this share of the data instead.
constexpr double kCappedDualSize = 0.01;

/// The iterates, in units of the data's typical size. L is kept as two thin factors.
class ComponentPursuit {
 public:
  ComponentPursuit(const Points& points, double weight, const RpcaOptions& options)
      : points_(points),
        norm_(options.norm),
        weight_(weight),
        unit_(typical_size(points, options.norm)),
        threshold_(first_threshold(weight)),
        tile_rows_(1 + kPursuitTileEntries / points.cols()),
        dual_(on_huge_pages<Matrix>(points.rows(), points.cols())),
        target_(on_huge_pages<Matrix>(points.rows(), points.cols())),
        low_rank_{Matrix(points.rows(), 0), Vector(), Matrix(0, points.cols())},
        partial_svd_(options.rank.value_or(points.cols())) {
    parallel_blocks(points.rows(), tile_rows_, [&](Index first, Index count) {
      dual_.middleRows(first, count).setZero();
      target_.middleRows(first, count).setZero();
    });
  }

  void step_low_rank() {
    low_rank_ = partial_svd_.above(target_, threshold_);
    low_rank_.values.array() -= threshold_;
  }

  StepSums step_error() {
    std::vector<StepSums> tiles(1 + points_.rows() / tile_rows_);
    // The l1 step treats all entries alike, so a whole tile can pass for one row.
    const Index run = norm_ == ErrorNorm::l1 ? tile_rows_ : 1;
    for_each_run(run, [&](Index i, Index size, double* row, const double* low_rank) {
      tiles[i / tile_rows_] += error_step(norm_, weight_ * threshold_, size, row, low_rank,
                                          &dual_(i, 0), &target_(i, 0));
    });
    StepSums sums;
    for (const StepSums& tile : tiles) sums += tile;
    return sums;
  }

  void scale_threshold(double factor) {
    if (factor == 1) return;
    threshold_ *= factor;
    parallel_blocks(dual_.size(), kPursuitTileEntries, [&](Index first, Index count) {
      rescale_state(factor, count, dual_.data() + first, target_.data() + first);
    });
  }

  [[nodiscard]] Index rank() const { return low_rank_.values.size(); }
  [[nodiscard]] double low_rank_size() const { return low_rank_.values.norm(); }

  /// Turns the two state matrices into L and S, in the data's unit. Returns the objective.
  double finish(double tolerance, RpcaResult& result) {
    const double limit = weight_ * threshold_;
    Vector errors(points_.rows());
    for_each_run(1, [&](Index i, Index d, double* row, const double* low_rank) {
      for (Index j = 0; j < d; ++j) {
        const double residual = row[j] - low_rank[j] + dual_(i, j);
        const double kept = norm_ == ErrorNorm::l1 ? soft_threshold(residual, limit) : residual;
        dual_(i, j) = std::isnan(row[j]) ? 0 : unit_ * kept;
        target_(i, j) = unit_ * low_rank[j];
      }
      if (norm_ == ErrorNorm::l1) {
        errors[i] = dual_.row(i).cwiseAbs().sum();
      } else {
        const double length = dual_.row(i).stableNorm();
        const double factor = shrink_factor(length, unit_ * limit);
        dual_.row(i) *= factor;
        errors[i] = length * factor;
      }
    });
    const double negligible = std::min(kNegligibleTolerances * tolerance, 1e-3) * low_rank_size();
    const Index rank = (low_rank_.values.array() > negligible).count();
    result.low_rank = std::move(target_);
    result.sparse = std::move(dual_);
    result.model = {norm_, weight_, low_rank_.right.topRows(rank),
                    unit_ * low_rank_.values.head(rank)};
    return unit_ * low_rank_.values.sum() + weight_ * errors.sum();
  }

 private:
  /// Calls visit(i, entries, a copy of X, L) for each run of rows from row i, a tile to a thread.
  template <typename Visit>
  void for_each_run(Index run, const Visit& visit) const {
    const Matrix scaled_right = low_rank_.values.asDiagonal() * low_rank_.right;
    parallel_blocks(points_.rows(), tile_rows_, [&](Index first, Index count) {
      Matrix rows = points_.middle_rows(first, count).copy<double>();
      rows *= 1 / unit_;
      Matrix low_rank(count, points_.cols());
      multiply(low_rank_.left.middleRows(first, count), Op::plain, scaled_right, Op::plain,
               low_rank);
      for (Index i = 0; i < count; i += run) {
        visit(first + i, std::min(run, count - i) * rows.cols(), &rows(i, 0), &low_rank(i, 0));
      }
    });
  }

  Points points_;
  ErrorNorm norm_;
  double weight_;
  double unit_;
  double threshold_;
  Index tile_rows_;
  Matrix dual_;
  Matrix target_;
  Svd<double> low_rank_;
  PartialSvd<double> partial_svd_;
};

/// Gives each component's largest entry a positive sign, so that runs can be compared.
void fix_component_signs(Matrix& components) {
  for (auto component : components.rowwise()) {
    if (component.maxCoeff() < -component.minCoeff()) component *= -1;
  }
}

}  // namespace

RpcaResult pursue_components(const Points& points, double weight, const RpcaOptions& options) {
  ComponentPursuit pursuit(points, weight, options);
  // The data with its gross errors clamped: a yardstick that they cannot inflate.
  const double data_size = std::sqrt(pursuit.step_error().dual);
  Pace pace(options.tolerance);
  Convergence ending;
  while (!pace.converged() && ending.iterations < options.max_iterations) {
    pursuit.step_low_rank();
    StepSums sums = pursuit.step_error();
    const double size = std::max(data_size, pursuit.low_rank_size());
    if (pursuit.rank() == options.rank) {
      sums.dual = std::max(sums.dual, std::pow(kCappedDualSize * size, 2));
    }
    const double unknowns = sums.errors + pursuit.rank() * (points.rows() + points.cols());
    pursuit.scale_threshold(pace.observe(sums, size, unknowns / points.rows() / points.cols()));
    ending.history.push_back(pace.primal_residual());
    ++ending.iterations;
  }
  RpcaResult result;
  ending.objective = pursuit.finish(options.tolerance, result);
  ending.status = pace.converged() ? Status::converged : Status::iteration_limit;
  if (!std::isfinite(ending.objective)) ending.status = Status::breakdown;
  ending.primal_residual = pace.primal_residual();
  ending.dual_residual = pace.dual_residual();
  result.summary.record(std::move(ending));
  fix_component_signs(result.model.components);
  return result;
}

}  // namespace lnrsi

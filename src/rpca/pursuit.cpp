#include "rpca/pursuit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "linalg/proximal.hpp"
#include "rpca/components.hpp"
#include "rpca/error_step.hpp"

namespace lnrsi {
namespace {

/// A tile of rows and its low-rank part stay in the cache between the product and the step.
constexpr Index kPursuitTileEntries = 8192;
constexpr Index kMostPursuitTasks = 64;
constexpr Index kSketchedRows = 128;
/// A task keeps a sketch of its own, which repays its size only with this many rows for each
/// vector.
constexpr Index kRowsPerSketchedVector = 4;
/// Singular values within this many tolerances of zero are what is left of the residual.
constexpr double kNegligibleTolerances = 10;
/// Under a binding rank limit the multiplier certifies nothing and never quite settles, so steps
/// are measured against this share of the data instead.
constexpr double kCappedDualSize = 0.01;
/// Even on clean data, the unknowns are many for a step or two before L has its rank.
constexpr int kCrowdedSteps = 3;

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
    std::optional<Svd<double>> svd;
    if (sketch_) svd = partial_svd_.right_above(*sketch_, threshold_);
    to_left_.resize(0, 0);
    if (svd) {
      to_left_ = svd->values.cwiseInverse().asDiagonal() * svd->right;
      svd->left = std::move(low_rank_.left);
      svd->left.resize(points_.rows(), to_left_.rows());
    }
    low_rank_ = {};  // At high rank it is as large as the data.
    low_rank_ = svd ? *std::move(svd) : partial_svd_.above(target_, threshold_);
    low_rank_.values.array() -= threshold_;
  }

  /// With `sketching`, the same pass prepares the next low-rank step, unless the threshold changes.
  StepSums step_error(bool sketching) {
    std::vector<StepSums> tiles(1 + points_.rows() / tile_rows_);
    // The l1 step treats all entries alike, so a whole tile can pass for one row.
    const Index run = norm_ == ErrorNorm::l1 ? tile_rows_ : 1;
    const Matrix scaled_right = low_rank_.values.asDiagonal() * low_rank_.right;
    change_tiles(sketching, [&](Index first, Index count) {
      if (to_left_.size() > 0) {
        multiply(target_.middleRows(first, count), Op::plain, to_left_, Op::transposed,
                 low_rank_.left.middleRows(first, count));
      }
      auto [rows, low_rank] = tile_of(first, count, scaled_right);
      for (Index i = 0; i < count; i += run) {
        tiles[first / tile_rows_] +=
            error_step(norm_, weight_ * threshold_, std::min(run, count - i) * rows.cols(),
                       &rows(i, 0), &low_rank(i, 0), &dual_(first + i, 0), &target_(first + i, 0));
      }
    });
    StepSums sums;
    for (const StepSums& tile : tiles) sums += tile;
    return sums;
  }

  void scale_threshold(double factor) {
    if (factor == 1) return;
    threshold_ *= factor;
    change_tiles(true, [&](Index first, Index count) {
      rescale_state(factor, count * dual_.cols(), &dual_(first, 0), &target_(first, 0));
    });
  }

  [[nodiscard]] Index rank() const { return low_rank_.values.size(); }
  [[nodiscard]] double low_rank_size() const { return low_rank_.values.norm(); }

  /// Turns the two state matrices into L and S, in the data's unit. Returns the objective.
  double finish(double tolerance, RpcaResult& result) {
    const double limit = weight_ * threshold_;
    Vector errors(points_.rows());
    const Index d = points_.cols();
    const auto finish_row = [&](Index i, const double* row, const double* low_rank) {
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
    };
    const Matrix scaled_right = low_rank_.values.asDiagonal() * low_rank_.right;
    change_tiles(false, [&](Index first, Index count) {
      auto [rows, low_rank] = tile_of(first, count, scaled_right);
      for (Index i = 0; i < count; ++i) finish_row(first + i, &rows(i, 0), &low_rank(i, 0));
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
  /// Some rows of X, in our unit, and of L.
  [[nodiscard]] std::pair<Matrix, Matrix> tile_of(Index first, Index count,
                                                  const Matrix& scaled_right) const {
    Matrix rows = points_.middle_rows(first, count).copy<double>();
    rows *= 1 / unit_;
    Matrix low_rank(count, points_.cols());
    multiply(low_rank_.left.middleRows(first, count), Op::plain, scaled_right, Op::plain, low_rank);
    return {std::move(rows), std::move(low_rank)};
  }

  /// Calls change(first, count) on every tile of rows. Memory sets the pace of a tall matrix, so
  /// its target is sketched while it is still in the cache.
  template <typename Change>
  void change_tiles(bool sketching, const Change& change) {
    const Index n = points_.rows();
    const Index per_task = tile_rows_ * (1 + n / tile_rows_ / kMostPursuitTasks);
    const Matrix basis = sketching ? partial_svd_.basis_to_sketch(n, points_.cols()) : Matrix();
    sketching = basis.rows() > 0 && kRowsPerSketchedVector * basis.rows() <= per_task;
    std::vector<Sketch<double>> parts(pieces_for(n, per_task));
    parallel_blocks(n, per_task, [&](Index first, Index count) {
      for (Index row = first, sketched = first, end = first + count; row < end;) {
        check_interrupt();
        change(row, std::min(tile_rows_, end - row));
        row = std::min(row + tile_rows_, end);
        if (!sketching || (row - sketched < kSketchedRows && row < end)) continue;
        parts[first / per_task].add_rows(target_.middleRows(sketched, row - sketched), basis);
        sketched = row;
      }
    });
    sketch_.reset();
    if (!sketching) return;
    for (std::size_t task = 1; task < parts.size(); ++task) {
      parts[0].gram += parts[task].gram;
      parts[0].product += parts[task].product;
    }
    sketch_ = std::move(parts[0]);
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
  std::optional<Sketch<double>> sketch_;  ///< Of the target as it is now.
  /// After a step from a sketch, it maps the target to the left factor, which is still to be
  /// filled.
  Matrix to_left_;
};

}  // namespace

RpcaResult pursue_components(const Points& points, double weight, const RpcaOptions& options,
                             std::optional<double> most_unknowns) {
  ComponentPursuit pursuit(points, weight, options);
  // The data with its gross errors clamped: a yardstick that they cannot inflate.
  const double data_size = std::sqrt(pursuit.step_error(false).dual);
  Pace pace(options.tolerance);
  Convergence ending;
  double factor = 0;  // The threshold changes in runs, so the last change foretells the next.
  int crowded_steps = 0;
  while (!pace.converged() && crowded_steps < kCrowdedSteps &&
         ending.iterations < options.max_iterations) {
    pursuit.step_low_rank();
    StepSums sums = pursuit.step_error(factor == 1);
    const double size = std::max(data_size, pursuit.low_rank_size());
    if (pursuit.rank() == options.rank) {
      sums.dual = std::max(sums.dual, std::pow(kCappedDualSize * size, 2));
    }
    const double unknowns = sums.errors + pursuit.rank() * (points.rows() + points.cols());
    factor = pace.observe(sums, size, unknowns / points.rows() / points.cols());
    pursuit.scale_threshold(factor);
    crowded_steps = most_unknowns && unknowns > *most_unknowns ? crowded_steps + 1 : 0;
    ending.history.push_back(pace.primal_residual());
    ++ending.iterations;
  }
  RpcaResult result;
  ending.objective = pursuit.finish(options.tolerance, result);
  ending.status = pace.converged() ? Status::converged : Status::iteration_limit;
  if (crowded_steps >= kCrowdedSteps) ending.status = Status::planned_stop;
  if (!std::isfinite(ending.objective)) ending.status = Status::breakdown;
  ending.primal_residual = pace.primal_residual();
  ending.dual_residual = pace.dual_residual();
  result.summary.record(std::move(ending));
  fix_component_signs(result.model.components);
  return result;
}

}  // namespace lnrsi

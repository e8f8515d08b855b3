#include <algorithm>
#include <vector>

#include "base/job.hpp"
#include "base/vectorised.hpp"
#include "solvers/frobenius_kernels.hpp"
#include "solvers/loss_step.hpp"
#include "solvers/splitting.hpp"

// The Frobenius form splits by point, so a block of points runs all its iterations in cache, with
// a penalty and a stopping point of its own.
namespace lnrsi {

template <typename Scalar>
struct PackedBasis {
  RowMatrix<Scalar> by_point;
  RowMatrix<Scalar> by_direction;
};

namespace {

/// Sets the target from the state, as advance_block leaves it.
template <typename Scalar>
LNRSI_VECTORISED void aim_block(const Scalar* state, const Scalar* cost, Scalar pull, Index size,
                                Scalar* target) {
#pragma omp simd
  for (Index i = 0; i < size; ++i) {
    target[i] = pull * (2 * shrink_to_side(state[i], cost[i]) - state[i]);
  }
}

/// Measures a step of the state, and replaces the state before it by the coefficients after it.
template <typename Scalar>
LNRSI_VECTORISED StepNorms measure_block(Scalar* before, const Scalar* state, const Scalar* cost,
                                         Index size) {
  Scalar copy = 0;
  Scalar copy_change = 0;
  Scalar multiplier = 0;
  Scalar multiplier_change = 0;
#pragma omp simd reduction(+ : copy, copy_change, multiplier, multiplier_change)
  for (Index i = 0; i < size; ++i) {
    const Scalar value = shrink_to_side(state[i], cost[i]);
    const Scalar change = value - shrink_to_side(before[i], cost[i]);
    copy += value * value;
    copy_change += change * change;
    multiplier += (state[i] - value) * (state[i] - value);
    multiplier_change += (state[i] - before[i] - change) * (state[i] - before[i] - change);
    before[i] = value;
  }
  return {copy, copy_change, multiplier, multiplier_change};
}

template <typename Scalar>
class PointBlock {
 public:
  PointBlock(const DenseProblem<Scalar>& problem, const PackedBasis<Scalar>& packed, Index first,
             Index count)
      : problem_(problem),
        packed_(packed),
        first_(first),
        count_(count),
        cost_(to_lines(problem.cost)),
        own_basis_(to_lines(problem.basis)),
        correction_(own_basis_.rows(), kLineWidth<Scalar>),
        state_(Lines::Zero(cost_.rows(), kLineWidth<Scalar>)),
        target_(state_.rows(), kLineWidth<Scalar>),
        copy_(state_) {}

  /// The state holds the multiplier at penalty 1 until solve() sets one.
  void continue_from(const DenseSolution<Scalar>& start) {
    copy_ = to_lines(start.coefficients);
    state_ = copy_ + to_lines(start.cost_multiplier);
  }

  Convergence solve(const DenseSchedule& schedule) {
    Convergence convergence;
    LossStep loss = set_penalty(schedule.penalty);
    for (int iteration = 1;; ++iteration) {
      const bool measured = measures_residuals(schedule, iteration);
      if (measured) copy_ = state_;
      step(loss);
      if (!measured) continue;
      check_interrupt();
      const StepNorms norms =
          measure_block(copy_.data(), state_.data(), cost_.data(), cost_.size());
      if (record_residuals(convergence, schedule, iteration, norms.primal(),
                           norms.dual(penalty_))) {
        return convergence;
      }
      if (adapts_penalty(schedule, iteration)) loss = set_penalty(norms.balanced(penalty_));
    }
  }

  void store(DenseSolution<Scalar>& solution) {
    state_ = static_cast<Scalar>(penalty_) * (state_ - copy_);
    correction_ *= static_cast<Scalar>(penalty_ + 1);
    from_lines(copy_, solution.coefficients);
    from_lines(state_, solution.cost_multiplier);
    from_lines(correction_, solution.loss_multiplier);
  }

 private:
  using Lines = Eigen::Matrix<Scalar, Eigen::Dynamic, kLineWidth<Scalar>, Eigen::RowMajor>;

  /// Padding is zero, and a step leaves it so.
  [[nodiscard]] Lines to_lines(const RowMatrix<Scalar>& rows) const {
    Lines lines = Lines::Zero(padded_to(rows.cols(), kPanel), kLineWidth<Scalar>);
    lines.topLeftCorner(rows.cols(), count_) = rows.middleRows(first_, count_).transpose();
    return lines;
  }

  void from_lines(const Lines& lines, RowMatrix<Scalar>& rows) const {
    rows.middleRows(first_, count_) = lines.topLeftCorner(rows.cols(), count_).transpose();
  }

  [[nodiscard]] Scalar pull() const { return static_cast<Scalar>(penalty_ / (penalty_ + 1)); }

  LossStep set_penalty(double penalty) {
    const auto ratio = static_cast<Scalar>(penalty_ / penalty);
    penalty_ = penalty;
    state_ = copy_ + ratio * (state_ - copy_);
    cost_ *= ratio;
    aim_block(state_.data(), cost_.data(), pull(), state_.size(), target_.data());
    return {problem_.loss, problem_.fit, problem_.singular, penalty + 1};
  }

  void step(const LossStep& loss) {
    subtract_product(packed_.by_direction.data(), own_basis_.rows(), problem_.basis.rows(),
                     target_.data(), own_basis_.data(), correction_.data());
    for (Index lane = 0; lane < count_; ++lane) {
      loss.close(correction_.data() + lane, kLineWidth<Scalar>);
    }
    advance_block(BlockStep<Scalar>{packed_.by_point.data(), state_.rows(), problem_.basis.cols(),
                                    correction_.data(), cost_.data(), pull(), state_.data(),
                                    target_.data()});
  }

  const DenseProblem<Scalar>& problem_;
  const PackedBasis<Scalar>& packed_;
  Index first_;
  Index count_;
  double penalty_ = 1;
  Lines cost_;
  Lines own_basis_;
  Lines correction_;
  Lines state_;
  Lines target_;
  Lines copy_;  ///< The coefficients, as of the last measured step.
};

/// The worst of each figure. A block that has stopped keeps its last residual.
Convergence slowest_block(const std::vector<Convergence>& blocks) {
  Convergence all = *std::ranges::max_element(blocks, {}, &Convergence::iterations);
  for (const Convergence& block : blocks) {
    all.status = std::max(all.status, block.status);
    all.primal_residual = std::max(all.primal_residual, block.primal_residual);
    all.dual_residual = std::max(all.dual_residual, block.dual_residual);
    for (std::size_t i = 0; i < all.history.size(); ++i) {
      all.history[i] =
          std::max(all.history[i], block.history[std::min(i, block.history.size() - 1)]);
    }
  }
  return all;
}

}  // namespace

template <typename Scalar>
void frobenius_admm(const DenseProblem<Scalar>& problem, const DenseSchedule& schedule,
                    DenseSolution<Scalar>& solution) {
  const Index n = problem.basis.rows();
  const bool warm = solution.coefficients.rows() == n;
  const PackedBasis<Scalar> packed{pack_panels<Scalar>(problem.basis),
                                   pack_panels<Scalar>(Points(problem.basis).transposed())};
  solution.coefficients.resize(n, n);
  solution.cost_multiplier.resize(n, n);
  solution.rank_multiplier.resize(0, 0);
  solution.loss_multiplier.resize(n, problem.basis.cols());
  std::vector<Convergence> endings((n + kLineWidth<Scalar> - 1) / kLineWidth<Scalar>);
  parallel_blocks(n, kLineWidth<Scalar>, [&](Index first, Index count) {
    PointBlock<Scalar> block(problem, packed, first, count);
    if (warm) block.continue_from(solution);
    endings[first / kLineWidth<Scalar>] = block.solve(schedule);
    block.store(solution);
  });
  solution.convergence = slowest_block(endings);
}

template void frobenius_admm(const DenseProblem<float>&, const DenseSchedule&,
                             DenseSolution<float>&);
template void frobenius_admm(const DenseProblem<double>&, const DenseSchedule&,
                             DenseSolution<double>&);

}  // namespace lnrsi

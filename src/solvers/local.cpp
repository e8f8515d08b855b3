#include "solvers/local.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/job.hpp"
#include "base/lanes.hpp"
#include "base/pages.hpp"
#include "base/vectorised.hpp"
#include "solvers/local_program.hpp"

namespace lnrsi {
namespace {

constexpr Index kLocalBlock = 128;
/// The weight of (1 - sum z)^2 against the other terms; it holds the sum to about four digits.
constexpr double kSumPenalty = 1e4;
/// Stands in for the squared distance when a query coincides with all of its neighbours.
constexpr double kLeastScale = 1e-30;
constexpr int kGramColumns = 4;

/// offset = neighbour - y, with the neighbour first flipped to y's side if `flip` allows.
LNRSI_VECTORISED void offset_from(const float* y, const float* neighbour, Index d, bool flip,
                                  float* offset) {
  float dot = 0;
  if (flip) {
#pragma omp simd reduction(+ : dot)
    for (Index j = 0; j < d; ++j) dot += y[j] * neighbour[j];
  }
  const float sign = dot < 0 ? -1 : 1;
#pragma omp simd
  for (Index j = 0; j < d; ++j) offset[j] = sign * neighbour[j] - y[j];
}

/// The Gram matrix of `count` rows. Their length is padded with zeros to a multiple of kLanes, and
/// their number to a multiple of kGramColumns.
LNRSI_VECTORISED void offset_gram(const float* offsets, Index count, Index length, double* gram) {
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b <= a; b += kGramColumns) {
      Lanes sums[kGramColumns] = {};
      for (Index j = 0; j < length; j += kLanes) {
        const Lanes left = *as_lanes(offsets + a * length + j);
#pragma GCC unroll 4
        for (int c = 0; c < kGramColumns; ++c) {
          sums[c] += left * *as_lanes(offsets + (b + c) * length + j);
        }
      }
      for (Index c = 0; c < kGramColumns && b + c <= a; ++c) {
        gram[a * count + b + c] = gram[(b + c) * count + a] = total_of(sums[c]);
      }
    }
  }
}

/// Poses and solves one point's program. It works from the offsets e_j = x_j - y, because the
/// neighbours' own inner products agree in all the digits that float has.
class LocalSolver {
 public:
  LocalSolver(Index count, Index dimension, const LocalOptions& options)
      : options_(options),
        program_(count),
        offsets_(MatrixF::Zero(count + kGramColumns, padded_to(dimension, kLanes))),
        squares_(count) {}

  Convergence solve(const float* y, const ConstRef<float>& points, const int* indices, float* z) {
    const Index count = squares_.size();
    for (Index j = 0; j < count; ++j) {
      offset_from(y, points.row(indices[j]).data(), points.cols(),
                  options_.metric == Metric::angular, offsets_.row(j).data());
    }
    offset_gram(offsets_.data(), count, offsets_.cols(), program_.hessian.data());
    const double constant = pose();
    // The gains share a large constant part, against which the program measures its violation.
    const auto outcome =
        program_.solve(options_.tolerance / constant, options_.max_iterations, options_.fit < 1);
    const auto solution = program_.solution();
    const bool sums_to_one = options_.metric == Metric::euclidean && solution.sum() > 0;
    const double scale = sums_to_one ? 1 / solution.sum() : 1;
    for (Index j = 0; j < count; ++j) z[j] = static_cast<float>(scale * solution[j]);
    const double violation = outcome.violation * constant;
    const bool cut_short =
        outcome.steps == options_.max_iterations && violation > options_.tolerance;
    return {.status = cut_short ? Status::iteration_limit : Status::converged,
            .iterations = outcome.steps,
            .objective = options_.fit * (outcome.objective + constant / 2),
            .dual_residual = violation};
  }

 private:
  /// Turns the offsets' Gram matrix into the program, divided through by the fit. Returns
  /// the part that all of its entries share, which is twice the objective at z = 0.
  double pose() {
    Matrix& hessian = program_.hessian;
    squares_ = hessian.diagonal();
    const double inverse_scale = 1 / std::max(squares_.mean(), kLeastScale);
    const double nearest = std::sqrt(squares_.minCoeff());
    const double span = std::sqrt(squares_.maxCoeff()) - nearest;
    const double cost = span > 0 ? options_.locality / span : 0;
    // For unit rows, x_a . x_b = 1 - |e_a|^2 / 2 - |e_b|^2 / 2 + e_a . e_b. Past 1e9, the constant
    // only holds the sum to more digits than the rest has.
    const bool angular = options_.metric == Metric::angular;
    const double constant = angular ? std::min(inverse_scale, 1e9)
                                    : kSumPenalty * (1 + 1 / options_.fit + options_.locality);
    const double bend = angular ? inverse_scale / 2 : 0;
    for (Index a = 0; a < squares_.size(); ++a) {
      const double level = constant - bend * squares_[a];
      hessian.row(a) =
          (hessian.row(a) * inverse_scale - bend * squares_.transpose()).array() + level;
      hessian(a, a) += 1 / options_.fit;
      program_.gain[a] = level - (cost > 0 ? cost * (std::sqrt(squares_[a]) - nearest) : 0);
    }
    return constant;
  }

  const LocalOptions& options_;
  NonnegativeProgram program_;
  MatrixF offsets_;
  Vector squares_;
};

}  // namespace

void merge_convergence(Convergence& total, const Convergence& part) {
  total.status = std::max(total.status, part.status);
  total.iterations = std::max(total.iterations, part.iterations);
  total.objective += part.objective;
  total.dual_residual = std::max(total.dual_residual, part.dual_residual);
}

LocalWeights represent_locally(const ConstRef<float>& queries, const ConstRef<float>& points,
                               const RowMatrix<int>& neighbours, const LocalOptions& options) {
  const Index n = queries.rows();
  const Index count = std::min<Index>(options.neighbours, neighbours.cols());
  LocalWeights local{on_huge_pages<MatrixF>(n, count), {.status = Status::converged}};
  std::vector<Convergence> parts(pieces_for(n, kLocalBlock), local.convergence);
  parallel_blocks(n, kLocalBlock, [&](Index first, Index rows) {
    if (count == 0) return;
    LocalSolver solver(count, points.cols(), options);
    for (Index i = first; i < first + rows; ++i) {
      // The neighbours lie anywhere in memory, so the next point's are fetched meanwhile.
      for (Index j = 0; j < count && i + 1 < n; ++j) {
        prefetch_row(points, neighbours(i + 1, j));
      }
      merge_convergence(parts[first / kLocalBlock],
                        solver.solve(queries.row(i).data(), points, neighbours.row(i).data(),
                                     local.weights.row(i).data()));
    }
  });
  for (const Convergence& part : parts) merge_convergence(local.convergence, part);
  return local;
}

}  // namespace lnrsi

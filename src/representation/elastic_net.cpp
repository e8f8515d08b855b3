#include "representation/elastic_net.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "linalg/products.hpp"
#include "linalg/sparse.hpp"
#include "representation/local_program.hpp"
#include "representation/screen.hpp"
#include "runtime/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kCodedTogether = 128;
/// A working set gains this many points a round, or its own size if that is more.
constexpr Index kLeastNewcomers = 48;
/// Of equally good points the first is taken, so that the points on one line share a partner.
constexpr double kOrderPreference = 1e-10;
/// A ridge this small beside the fit lets the exact solver exchange dependent points.
constexpr double kExchangeRidge = 1e-12;
constexpr int kProgramStepsPerPoint = 20;

struct SparseCode {
  std::vector<int> support;
  std::vector<double> weights;  ///< Signed. A newcomer's is 1 or -1, for the sign that it may take.
  double shift = 0;             ///< The multiplier of the affine constraint.
  double sum_error = 0;         ///< 1 less the sum of the weights, if they should sum to 1.
  double violation = 0;
  double objective = 0;
  int rounds = 0;
};

/// The affine constraint is enforced by an augmented Lagrangian, updated once a round.
class ElasticNetCoder {
 public:
  ElasticNetCoder(const Matrix& points, const ElasticNetOptions& options)
      : points_(points), options_(options), screen_(points) {
    const double curvature = options.fit * points.squaredNorm() / points.rows();
    ridge_ = 1 - options.l1_ratio + kExchangeRidge * curvature;
    stiffness_ = options.affine ? std::max(curvature, kLeastStiffness) : 0;
  }

  void code_block(Index first, Index count, SparseCode* codes) const {
    std::vector<Index> open(count);
    std::iota(open.begin(), open.end(), 0);
    Matrix residuals = points_.middleRows(first, count);
    for (Index i = 0; i < count; ++i) {
      codes[i].sum_error = options_.affine ? 1 : 0;
      codes[i].objective = options_.fit / 2 * residuals.row(i).squaredNorm();
    }
    while (!open.empty()) {
      check_interrupt();
      const Matrix gradients = options_.fit * residuals.topRows(std::ssize(open));
      Vector offsets(open.size());
      std::vector<Index> wanted;
      for (Index row = 0; row < offsets.size(); ++row) {
        const SparseCode& code = codes[open[row]];
        offsets[row] = offset_of(code);
        // The point and its support may be among the steepest, and cannot join.
        wanted.push_back(1 + std::ssize(code.support) + most_newcomers(code));
      }
      const auto steep = screen_.steepest(gradients, offsets, wanted, options_.l1_ratio);
      Index still_open = 0;
      for (Index row = 0; row < std::ssize(open); ++row) {
        const Index i = open[row];
        if (!grow(codes[i], first + i, gradients.row(row), steep[row])) continue;
        residuals.row(still_open) = solve_on_support(codes[i], first + i);
        open[still_open++] = i;
      }
      open.resize(still_open);
    }
  }

 private:
  /// Each round then divides the constraint's error by about this.
  static constexpr double kLeastStiffness = 1e3;

  /// Before the first round the multiplier is unknown; this guess admits the most similar points.
  [[nodiscard]] double offset_of(const SparseCode& code) const {
    return code.rounds == 0 ? stiffness_ : code.shift;
  }

  static Index most_newcomers(const SparseCode& code) {
    return std::max(kLeastNewcomers, std::ssize(code.support));
  }

  /// Adds the points whose slopes most exceed the l1 weight. False if there is no more to do.
  bool grow(SparseCode& code, Index point, Matrix::ConstRowXpr gradient,
            const std::vector<int>& steep) const {
    std::vector<std::tuple<float, int, double>> newcomers;
    const double limit = options_.l1_ratio * (1 + options_.tolerance);
    double steepest = 0;
    for (const int j : steep) {
      if (j == point || std::ranges::count(code.support, j) > 0) continue;
      const double slope = gradient.dot(points_.row(j)) + offset_of(code);
      steepest = std::max(steepest, std::abs(slope));
      if (std::abs(slope) > limit) newcomers.emplace_back(-std::abs(slope), j, slope);
    }
    code.violation = std::max(0.0, steepest / options_.l1_ratio - 1);
    const Index size = std::ssize(code.support);
    const Index count = std::min(std::ssize(newcomers), most_newcomers(code));
    const bool sums_up = std::abs(code.sum_error) <= options_.tolerance;
    if ((count == 0 && (sums_up || size == 0)) || code.rounds == options_.max_iterations) {
      return false;
    }
    std::ranges::sort(newcomers);
    for (Index i = 0; i < count; ++i) {
      const auto [rank, j, slope] = newcomers[i];
      code.support.push_back(j);
      code.weights.push_back(std::copysign(1.0, slope));
    }
    ++code.rounds;
    return true;
  }

  /// With each sign fixed the problem is a nonnegative quadratic program. Returns the residual.
  Eigen::RowVectorXd solve_on_support(SparseCode& code, Index point) const {
    const Index size = std::ssize(code.support);
    Vector signs(size);
    Matrix members(size, points_.cols());
    for (Index a = 0; a < size; ++a) {
      signs[a] = std::copysign(1.0, code.weights[a]);
      members.row(a) = signs[a] * points_.row(code.support[a]);
    }
    NonnegativeProgram program(size);
    program.hessian.noalias() = stiffness_ * signs * signs.transpose();
    multiply(members, Op::plain, members, Op::transposed, program.hessian, options_.fit, 1);
    program.hessian.diagonal().array() += ridge_;
    program.gain =
        options_.fit * members * points_.row(point).transpose() + (stiffness_ + code.shift) * signs;
    for (Index a = 0; a < size; ++a) {
      program.gain[a] -= options_.l1_ratio * (1 + kOrderPreference * static_cast<double>(a));
    }
    const double slack = options_.l1_ratio * options_.tolerance / 2;
    program.solve(slack / program.gain.cwiseAbs().maxCoeff(), kProgramStepsPerPoint * size);

    const Vector& z = program.solution();
    Eigen::RowVectorXd residual = points_.row(point) - z.transpose() * members;
    if (options_.affine) code.sum_error = 1 - z.dot(signs);
    code.shift += stiffness_ * code.sum_error;
    code.objective = options_.l1_ratio * z.sum() + (1 - options_.l1_ratio) / 2 * z.squaredNorm() +
                     options_.fit / 2 * residual.squaredNorm();
    Index kept = 0;
    for (Index a = 0; a < size; ++a) {
      if (z[a] == 0) continue;
      code.support[kept] = code.support[a];
      code.weights[kept++] = signs[a] * z[a];
    }
    code.support.resize(kept);
    code.weights.resize(kept);
    return residual;
  }

  const Matrix& points_;
  const ElasticNetOptions& options_;
  SlopeScreen screen_;
  double ridge_ = 0;
  double stiffness_ = 0;
};

}  // namespace

SparseCodes solve_elastic_net(const Matrix& points, const ElasticNetOptions& options) {
  const Index n = points.rows();
  const ElasticNetCoder coder(points, options);
  std::vector<SparseCode> codes(n);
  parallel_blocks(n, kCodedTogether,
                  [&](Index first, Index count) { coder.code_block(first, count, &codes[first]); });

  Convergence ending;
  Index widest = 0;
  for (const SparseCode& code : codes) {
    widest = std::max(widest, std::ssize(code.support));
    ending.iterations = std::max(ending.iterations, code.rounds);
    ending.objective += code.objective;
    ending.primal_residual = std::max(ending.primal_residual, std::abs(code.sum_error));
    ending.dual_residual = std::max(ending.dual_residual, code.violation);
  }
  const bool met = std::max(ending.primal_residual, ending.dual_residual) <= options.tolerance;
  ending.status = met ? Status::converged : Status::iteration_limit;
  RowMatrix<int> columns(n, widest);
  MatrixF weights = MatrixF::Zero(n, widest);
  for (Index i = 0; i < n; ++i) {
    std::ranges::copy(codes[i].support, columns.row(i).data());
    std::ranges::copy(codes[i].weights, weights.row(i).data());
  }
  return {graph_from_rows(columns, weights), std::move(ending)};
}

}  // namespace lnrsi

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solvers/elastic_net.hpp"
#include "solvers/local_program.hpp"

namespace lnrsi {

struct SparseCode {
  std::vector<int> support;
  std::vector<double> weights;
  double shift = 0;      ///< The multiplier of the affine constraint.
  double sum_error = 0;  ///< 1 less the sum of the weights, if they should sum to 1.
  double violation = 0;
  double objective = 0;
  int rounds = 0;
};

struct ElasticNet {
  const Matrix& points;
  const ElasticNetOptions& options;
  double ridge;
  double stiffness;  ///< Of the augmented Lagrangian that holds the affine constraint.

  /// What the affine constraint adds to every slope. Before the first round its multiplier is
  /// unknown; this guess admits the most similar points.
  [[nodiscard]] double offset_of(const SparseCode& code) const {
    return code.rounds == 0 ? stiffness : code.shift;
  }
};

/// Solves one point's elastic net exactly over a pool of other points. With each sign fixed, that
/// is a nonnegative quadratic program. The steepest few points join it at a time, so that most of
/// the pool's products with each other are never needed.
class PoolCoder {
 public:
  explicit PoolCoder(const ElasticNet& problem) : problem_(problem) {}

  /// Improves a point's code and its residual with `pool`, which holds neither it nor its support,
  /// and updates its multiplier. False, with only the violation noted, if there is nothing left to
  /// do.
  bool improve(Index point, std::span<const int> pool, SparseCode& code, double* residual);

 private:
  double find_newcomers(const double* residual, double offset);
  void admit_steepest_newcomers();
  void admit(int member, double sign);
  bool solve(double* residual);

  const ElasticNet& problem_;
  NonnegativeProgram program_{0};
  Index point_ = 0;
  double shift_ = 0;
  double sum_error_ = 0;
  Index admitted_ = 0;
  /// The point and the sign of each of the program's variables.
  std::vector<int> members_;
  std::vector<double> signs_;
  std::vector<double> weights_;
  std::vector<int> pool_;  ///< Without the members.
  /// Both have room for the pool and the members.
  std::vector<double> products_;
  std::vector<std::uint64_t> newcomers_;
  Index newcomer_count_ = 0;
};

}  // namespace lnrsi

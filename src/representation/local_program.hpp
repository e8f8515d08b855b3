#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Solves small nonnegative quadratic programs exactly,
///
///   minimise z^T H z / 2 - g^T z  subject to  z >= 0,
///
/// by Lawson and Hanson's active-set method with an updated Cholesky factor. It is reused from
/// point to point, so that a solve allocates nothing.
class NonnegativeProgram {
 public:
  explicit NonnegativeProgram(Index size);

  /// Fill these before each solve. H is symmetric and positive semidefinite.
  Matrix hessian;
  Vector gain;

  struct Outcome {
    int steps = 0;
    /// The largest descent left along any variable at zero, over the largest gain.
    double violation = 0;
    double objective = 0;
  };

  /// Frees one variable a step, until the violation is at most `tolerance`. With
  /// `mostly_positive`, the first step frees them all, which is quicker when few end at zero.
  Outcome solve(double tolerance, int max_steps, bool mostly_positive = false);

  [[nodiscard]] const Vector& solution() const { return z_; }

 private:
  bool extend_factor(int variable);
  void solve_free();
  void move_to_free_optimum();

  Vector z_;
  Vector descent_;
  Vector trial_;
  Matrix factor_;   ///< Lower triangular over the free variables, with its diagonal inverted.
  Vector forward_;  ///< factor^-1 g, which grows with the factor.
  std::vector<int> free_;
  std::vector<int> kept_;
};

}  // namespace lnrsi

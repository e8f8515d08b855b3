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

  [[nodiscard]] Vector::ConstSegmentReturnType solution() const { return z_.head(size_); }

  // A program can also grow and shrink between solves, and go on from its last solution. Its
  // entries are then the leading ones of `hessian` and `gain`.

  /// Removes every variable.
  void clear();
  /// Returns the number of a new variable at zero, whose entries the caller must fill.
  Index add_variable();
  /// Starts afresh from the best point at which as many variables as possible are positive.
  void free_all();
  /// Goes on until no variable at zero has more than this descent. The violation is that descent.
  Outcome resume(double descent, int max_steps);
  /// Removes the variables at zero. Returns the former numbers of the others, ascending.
  const std::vector<int>& drop_unused();

 private:
  bool extend_factor(int variable);
  void solve_free();
  void move_to_free_optimum();

  Index size_;
  Vector z_;
  Vector descent_;
  Vector trial_;
  Matrix factor_;   ///< Lower triangular over the free variables, with its diagonal inverted.
  Vector forward_;  ///< factor^-1 g, which grows with the factor.
  std::vector<int> free_;
  std::vector<int> kept_;
  std::vector<int> new_numbers_;
};

}  // namespace lnrsi

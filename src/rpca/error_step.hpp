#pragma once

#include "lnrsi/rpca.hpp"

// The half of robust PCA's ADMM that does not involve the low-rank term, shared by fitting and by
// the transform of new rows. With t the inverse penalty and Y the multiplier, the state is
//
//   dual = t Y,   target = X - S + t Y,
//
// and the low-rank step is the proximal step at `target`. S itself is never stored.
namespace lnrsi {

/// Sums of squares over the rows that a step has covered.
struct StepSums {
  double primal = 0;  ///< X - L - S.
  double change = 0;  ///< The change in S.
  double dual = 0;
  double errors = 0;  ///< Not a square: the number of entries in S.

  StepSums& operator+=(const StepSums& other) {
    primal += other.primal;
    change += other.change;
    dual += other.dual;
    errors += other.errors;
    return *this;
  }
};

/// Updates S and Y for one row of d entries, given its low-rank part. `limit` is weight * t.
/// `row` may hold NaN, and is overwritten.
StepSums error_step(ErrorNorm norm, double limit, Index d, double* row, const double* low_rank,
                    double* dual, double* target);

/// The first t: large enough that ordinary entries (or rows) of size 1 are not taken for errors.
[[nodiscard]] double first_threshold(double weight);

/// Decides from each step's residuals whether to stop, and how to change t.
class Pace {
 public:
  explicit Pace(double tolerance);

  /// `size` is the norm that the primal residual is relative to, and `freedom` the unknowns of L
  /// and S for each entry of X. Returns the factor for t.
  double observe(const StepSums& sums, double size, double freedom = 1);

  [[nodiscard]] bool converged() const { return primal_ <= tolerance_ && dual_ <= dual_tolerance_; }
  [[nodiscard]] double primal_residual() const { return primal_; }
  [[nodiscard]] double dual_residual() const { return dual_; }

 private:
  double tolerance_;
  double dual_tolerance_;
  double primal_ = 1;
  double dual_ = 1;
  int reductions_ = 0;
  int patience_;
  int stalled_steps_ = 0;
  double dual_before_stall_ = 0;
  bool overshot_ = false;
};

/// Multiplies t by `factor`, keeping S and Y.
void rescale_state(double factor, Index count, double* dual, double* target);

/// The median size of the non-zero entries (l1) or rows (l21) in a sample; 1 if there are none.
[[nodiscard]] double typical_size(const Points& points, ErrorNorm norm);

}  // namespace lnrsi

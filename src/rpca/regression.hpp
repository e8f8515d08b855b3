#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// In a row of at most this many entries, a few errors can outvote the rest.
inline constexpr Index kShortRow = 48;

/// Finds the coordinates of rows on fitted components, ignoring NaN and errors.
///
/// A row starts under Huber's loss. Then errors are left out altogether, by a limit that narrows
/// down to the noise. Weak components join late, or they would bend to fit a run of errors.
class RowRegression {
 public:
  /// `basis` is rank x d and orthonormal, and `sizes` are the usual ones of its coordinates,
  /// largest first. `noise` is 1, or 0 for rows that are exact to `tolerance`.
  RowRegression(Matrix basis, const Vector& sizes, double noise, double tolerance);

  /// As many rows as stay in the cache together.
  [[nodiscard]] Index rows_per_block() const;
  /// Rows x rank, on this thread.
  [[nodiscard]] Matrix coordinates(const Matrix& rows) const;

 private:
  struct Row;

  void settle(Matrix residuals, std::vector<Row> active, Matrix& coordinates, Vector& noises) const;
  [[nodiscard]] bool advance(Row& row, double noise, Eigen::Ref<Eigen::RowVectorXd> step,
                             Eigen::Ref<Eigen::RowVectorXd> coordinates) const;

  Matrix basis_;
  Vector rests_;  ///< What the components from each one on add to an entry, as a deviation.
  double noise_;
  double tolerance_;
};

}  // namespace lnrsi

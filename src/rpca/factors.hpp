#pragma once

#include "lnrsi/rpca.hpp"

namespace lnrsi {

/// A residual of more units than this is always an error.
inline constexpr double kErrorUnits = 4;
/// The fit leaves out doubtful ones too, since they come in runs on real data and would draw it on.
inline constexpr double kFittedUnits = 3;

/// A low-rank part, left * right, with each column in a unit of its own.
struct Factors {
  Matrix left;   ///< n x rank.
  Matrix right;  ///< rank x d.
  Vector units;  ///< d.
  bool has_noise = false;
  double error_units = kErrorUnits;
};

/// The median size of each column's non-zero entries, in about `rows` of its rows; 1 if it has
/// none.
[[nodiscard]] Vector column_sizes(const Points& points, Index rows);

/// The longest residual that noise of one unit leaves to a row with this many observed entries.
[[nodiscard]] double longest_ordinary_row(double observed);

/// The points' low-rank part, and what is left of them as errors and noise. Without noise,
/// residuals within `tolerance` are dropped.
[[nodiscard]] RpcaSplit split_by(const Factors& factors, const Points& points, ErrorNorm norm,
                                 double tolerance);

/// Sets the model's components, singular values, units and rows.
void describe_factors(const Factors& factors, RpcaModel& model);

}  // namespace lnrsi

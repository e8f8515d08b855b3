#pragma once

#include <cstdint>
#include <optional>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Mends points with gross errors in some of their entries, such as partly covered images, by
/// Huber regression on the principal directions of the sound points.
struct Repair {
  Matrix basis;  ///< Orthonormal rows.
  /// A point whose root-mean-square residual exceeds this is damaged, and its residuals are
  /// clipped to it.
  double limit = 0;
};

/// Nothing unless the data is wide and a minority of its points fits far worse than the rest.
[[nodiscard]] std::optional<Repair> fit_repair(const Points& sample, std::uint64_t seed);

/// Mends each row on its own. A row that is wrong in most of its entries is left as it is: that is
/// another kind of point, not a damaged one.
void repair_rows(const Repair& repair, Matrix& rows);

}  // namespace lnrsi

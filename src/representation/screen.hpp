#pragma once

#include <vector>

#include "linalg/products.hpp"

namespace lnrsi {

/// Finds the points y at which |g . y + offset| is largest, for many g. It looks at all of them in
/// float, which is several times faster, and keeps every point that rounding leaves in doubt.
class SlopeScreen {
 public:
  explicit SlopeScreen(const Matrix& points);

  /// For each row g of `gradients`, ascending: at least those of its counts[g] steepest points
  /// whose slope exceeds `floor`.
  [[nodiscard]] std::vector<std::vector<int>> steepest(const ConstRef<double>& gradients,
                                                       const Vector& offsets,
                                                       const std::vector<Index>& counts,
                                                       double floor) const;

 private:
  double longest_;
  MatrixF atoms_;  ///< The points over the longest's length, and a 1 for the offset.
  float rounding_;
};

}  // namespace lnrsi

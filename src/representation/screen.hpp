#pragma once

#include <vector>

#include "linalg/products.hpp"

namespace lnrsi {

/// Finds the points y at which |g . y + offset| is largest, for many g. It looks at all of them in
/// float, which is several times faster, and keeps every point that rounding leaves in doubt.
class SlopeScreen {
 public:
  explicit SlopeScreen(const Matrix& points);

  struct Slopes {
    MatrixF scaled;  ///< A row for each g.
    Vector units;    ///< What each row was divided by.
  };
  void measure(const ConstRef<double>& gradients, const Vector& offsets, Slopes& slopes) const;

  /// Ascending, at least those of a row's `count` steepest points whose slope exceeds `floor`.
  [[nodiscard]] std::vector<int> steepest(const Slopes& slopes, Index row, Index count,
                                          double floor) const;

 private:
  double longest_;
  MatrixF atoms_;  ///< The points over the longest's length, and a 1 for the offset.
  float rounding_;
};

}  // namespace lnrsi

#pragma once

#include <span>
#include <vector>

#include "linalg/products.hpp"
#include "search/byte_screen.hpp"

namespace lnrsi {

/// Finds the points y at which |g . y| is largest, for many g. It looks at all of them in bytes or
/// in float, which is many times faster, and keeps every point that rounding leaves in doubt.
class SlopeScreen {
 public:
  explicit SlopeScreen(const Matrix& points);
  SlopeScreen(const SlopeScreen&) = delete;
  SlopeScreen& operator=(const SlopeScreen&) = delete;

  /// For each row of `gradients`, the answer to its query, in any order.
  [[nodiscard]] std::vector<std::vector<int>> steepest(const ConstRef<double>& gradients,
                                                       std::vector<SteepestQuery> queries) const;

 private:
  /// Leaves the steepest of the points, and those within rounding of it.
  void keep_steepest(const float* direction, std::vector<int>& points) const;
  [[nodiscard]] std::vector<std::vector<int>> steepest_in_float(
      const MatrixF& directions, std::span<const SteepestQuery> queries) const;

  double longest_;
  MatrixF atoms_;  ///< The points over the longest's length.
  float rounding_;
  ByteScreen bytes_;
};

}  // namespace lnrsi

#pragma once

#include <span>

#include "linalg/products.hpp"

namespace lnrsi {

/// Rows that are only looked at. Unlike a ConstRef, it never owns a copy.
using RowsView = Eigen::Map<const MatrixF, 0, Eigen::OuterStride<>>;

[[nodiscard]] inline RowsView view_rows(const ConstRef<float>& rows) {
  return {rows.data(), rows.rows(), rows.cols(), Eigen::OuterStride<>(rows.outerStride())};
}

/// The score of a point y against a query x, which grows with their distance.
enum class Scoring {
  difference,  ///< |x - y|^2 / 2
  product,     ///< |y|^2 / 2 - |x.y|. The fastest way to ignore signs, but blind to tiny angles.
  both_signs,  ///< The lesser of |x - y|^2 / 2 and |x + y|^2 / 2.
};

/// How a set of points is scored in float. Euclidean rows are scaled so that their squares fit.
struct DistanceKernel {
  DistanceKernel(const RowsView& points, bool ignore_sign);

  /// The listed rows, scaled.
  [[nodiscard]] MatrixF place(const RowsView& points, std::span<const int> rows) const;
  /// For each placed row x, what makes 2 * score + offset the squared distance from x.
  [[nodiscard]] VectorF offsets(const MatrixF& placed) const;

  bool ignore_sign;
  float scale = 1;
  /// The relative error to expect in a sum over the features.
  float rounding;
  Scoring scoring = Scoring::difference;
};

}  // namespace lnrsi

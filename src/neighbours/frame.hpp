#pragma once

#include <span>

#include "linalg/products.hpp"
#include "neighbours/neighbours.hpp"

namespace lnrsi {

/// Rows that are only looked at. Unlike a ConstRef, it never owns a copy.
using RowsView = Eigen::Map<const MatrixF, 0, Eigen::OuterStride<>>;

[[nodiscard]] inline RowsView view_rows(const ConstRef<float>& rows) {
  return {rows.data(), rows.rows(), rows.cols(), Eigen::OuterStride<>(rows.outerStride())};
}

/// Coordinates in which float products lose little: centred, and of moderate size.
struct Frame {
  /// Unit rows are left as they are, since centring would part x from -x.
  Frame(const RowsView& points, Metric metric);

  /// The listed rows in these coordinates.
  [[nodiscard]] MatrixF place(const RowsView& points, std::span<const int> rows) const;

  bool ignore_sign;
  Eigen::RowVectorXf origin;
  float scale = 1;
  /// The relative error to expect in a product of two rows.
  float rounding;
};

}  // namespace lnrsi

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/distance_kernel.hpp"

namespace lnrsi {

/// k-means works with products, which are accurate only near the origin, so rows are moved there.
/// Unit rows without sign allow that only within a narrow cone, once they are flipped into it.
class LocalView {
 public:
  LocalView() = default;
  /// A view from the first of the given rows.
  LocalView(const DistanceKernel& kernel, const MatrixF& rows);

  [[nodiscard]] bool ignores_sign() const { return ignores_sign_; }
  [[nodiscard]] MatrixF to_local(MatrixF rows) const;
  [[nodiscard]] MatrixF from_local(MatrixF rows) const;

 private:
  Eigen::RowVectorXf origin_;
  bool flips_ = false;
  bool ignores_sign_ = false;
};

/// k-means, trained on a sample of the listed rows.
class Splitter {
 public:
  /// The points and the kernel must outlive it.
  Splitter(const RowsView& points, const DistanceKernel& kernel, const std::vector<int>& rows,
           Index parts, std::uint64_t seed);

  [[nodiscard]] Index parts() const { return centres_.rows(); }
  [[nodiscard]] Labels labels_of(std::span<const int> rows) const;
  /// Scaled by the kernel.
  [[nodiscard]] MatrixF centres() const { return view_.from_local(centres_); }

 private:
  const RowsView& points_;
  const DistanceKernel& kernel_;
  LocalView view_;
  MatrixF centres_;
};

}  // namespace lnrsi

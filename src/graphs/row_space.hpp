#pragma once

#include "graphs/method.hpp"

// What the subspace methods do to the points before they learn a graph.
namespace lnrsi {

/// The points moved to their mean and, if `rescale`, scaled together to a mean squared length of 1.
[[nodiscard]] Matrix centred_points(const Points& points, bool rescale);

/// Applies the options affine (a constant coordinate turns flats into subspaces) and unit-length.
[[nodiscard]] Matrix subspace_points(const MethodInput& input, Summary& summary);

/// Points in the coordinates of their own span, cut to the option rank if that is set.
struct RowSpace {
  Matrix basis;  ///< n x r: the left singular vectors.
  Vector singular;
  /// Whether the points lie exactly on independent subspaces.
  bool noiseless = false;
  /// How many directions seem to be more than noise.
  Index signal_rank = 0;
  /// A singular value between the signal's last and the noise's first.
  double noise_edge = 0;

  /// The points themselves, which use up the basis.
  [[nodiscard]] Matrix take_points();
  [[nodiscard]] double mean_squared_length() const {
    return singular.squaredNorm() / static_cast<double>(basis.rows());
  }
  /// The weight of a residual at which the signal is fitted and the noise is not.
  [[nodiscard]] double default_fit(Loss loss) const;
  void keep_leading(Index rank);
};

[[nodiscard]] RowSpace find_row_space(const Matrix& points, const MethodInput& input,
                                      Summary& summary);

/// The same after the option clean, which is on unless it is 0 or the points are noiseless.
[[nodiscard]] RowSpace find_cleaned_row_space(const Matrix& points, const MethodInput& input,
                                              Summary& summary);

}  // namespace lnrsi

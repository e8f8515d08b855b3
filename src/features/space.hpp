#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "linalg/metric.hpp"
#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The coordinates in which points are compared.
///
/// Euclidean: ((x - centre) * scale) projection. Angular: x projection, at unit length.
struct Space {
  Metric metric = Metric::angular;
  Matrix centre;      ///< 1 x d; Euclidean only.
  Matrix scale;       ///< 1 x d; Euclidean only.
  Matrix projection;  ///< d x r, or empty to keep the features.
  std::string name;   ///< For the summary.
  int whitening = 0;  ///< The singular value that the larger ones were levelled to, from 1.
};

/// Each point's coordinates, which depend on that point alone.
[[nodiscard]] MatrixF coordinates_in(const Space& space, const Points& points);

/// The plain angular coordinates of whitened ones; nothing if the space is not whitened.
[[nodiscard]] std::optional<MatrixF> unwhitened(const Space& space,
                                                const ConstRef<float>& coordinates);

struct SpaceOptions {
  /// Principal directions kept. Left empty, wide data keeps 256 and other data is not projected.
  std::optional<int> rank;
  std::uint64_t seed = 0;
};

/// Plain distances, then, if the features' spreads differ as mixed units do and `standardise` is
/// set, distances with each feature at unit spread.
[[nodiscard]] std::vector<Space> euclidean_spaces(const Points& sample, bool standardise,
                                                  const SpaceOptions& options);

/// Plain angles, then, if `whiten` is set, angles after ever stronger soft whitening, which ends
/// at the shape interaction matrix when the data has low rank.
[[nodiscard]] std::vector<Space> angular_spaces(const Points& sample, bool whiten,
                                                const SpaceOptions& options);

}  // namespace lnrsi

#pragma once

#include <optional>

#include "linalg/metric.hpp"
#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The map to the coordinates in which points are compared. Its steps run in this order, and an
/// empty array skips its step.
struct Space {
  Metric metric = Metric::euclidean;
  bool roots = false;  ///< Each entry becomes its square root, with its sign.
  Matrix quantiles;    ///< d x m, ascending: each entry becomes its rank among these, from 0 to 1.
  Matrix weights;      ///< 1 x d factors.
  /// Rows are scaled to unit length here, and again at the end. A zero row stays zero.
  bool directions = false;
  Matrix centre;       ///< 1 x d, subtracted.
  Matrix scale;        ///< 1 x d factors; given together with the centre.
  MatrixF projection;  ///< d x r.
};

/// The rows after every step before the projection.
[[nodiscard]] MatrixF unprojected(const Space& space, const Points& points);

/// The same for sparse points, which are left uncentred so that they stay sparse.
[[nodiscard]] SparseRows unprojected_sparse(const Space& space, const Points& points);
/// What that leaves to subtract from each row.
[[nodiscard]] Eigen::RowVectorXf scaled_centre(const Space& space, Index features);

/// Each point's coordinates, which depend on that point alone. Sparse points need a projection.
[[nodiscard]] MatrixF coordinates_in(const Space& space, const Points& points);

/// The plain angular coordinates of whitened ones; nothing if the space is not whitened.
[[nodiscard]] std::optional<MatrixF> unwhitened(const Space& space,
                                                const ConstRef<float>& coordinates);

}  // namespace lnrsi

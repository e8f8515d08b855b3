#pragma once

#include <vector>

#include "cuts/spectral/components.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The operator (L y)_i = sum_j rate_ij (y_i - y_j), where rate_ij = weight_ij / mass_i.
///
/// With degrees as masses it has the normalised Laplacian's eigenvalues, and its eigenvectors are
/// those divided by sqrt(mass). Working on differences keeps tiny eigenvalues accurate in float.
struct Laplacian {
  /// Row i's edges are begin[i] to end[i] - 1. Rows may leave gaps, so threads can fill them apart.
  Eigen::VectorXi begin, end, columns;
  VectorF rates;
  Vector mass;
  Labels component;
  int components = 0;

  [[nodiscard]] Index size() const { return mass.size(); }
  /// No eigenvalue is larger.
  [[nodiscard]] double upper_bound() const;
  /// Rows for one task: enough to be worth a thread, in few enough tasks to keep a sum for each.
  [[nodiscard]] Index rows_per_task() const;
  /// The same for a pass over the edges, of which a coarse graph has many in each row.
  [[nodiscard]] Index rows_per_edge_task() const;

  /// out = scale * L y + shift * y + keep * out. The width must be a multiple of kLanes.
  void apply(const MatrixF& y, float scale, float shift, float keep, MatrixF& out) const;
  /// Takes the null space, which is each component's mean, out of every column.
  void deflate(MatrixF& y) const;
};

/// The Laplacian of a graph's connected points, numbered as in components.order.
[[nodiscard]] Laplacian make_laplacian(const Graph& affinity, const Components& components);

}  // namespace lnrsi

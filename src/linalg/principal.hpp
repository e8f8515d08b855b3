#pragma once

#include <cstdint>

#include "lnrsi/types.hpp"

namespace lnrsi {

struct Principal {
  Vector values;      ///< Singular values, largest first.
  Matrix directions;  ///< The right singular vectors, as rows.
};

/// At most `count` leading directions of the rows as they are, uncentred, leaving out those that
/// float arithmetic cannot tell from zero. When both sides are much longer than `count`, the last
/// directions are approximate, and better for each power step.
[[nodiscard]] Principal principal_directions(const MatrixF& rows, Index count, std::uint64_t seed,
                                             int steps = 1);

/// The same for sparse rows less a centre, which is never subtracted from them.
[[nodiscard]] Principal principal_directions(const SparseRows& rows,
                                             const Eigen::RowVectorXf& centre, Index count,
                                             std::uint64_t seed);

/// Orthonormal columns that span these, by falling singular value, less any that are rounding.
[[nodiscard]] MatrixF orthonormal_columns(const MatrixF& columns, Vector* values = nullptr);

}  // namespace lnrsi

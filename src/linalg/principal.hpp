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
/// directions are approximate.
[[nodiscard]] Principal principal_directions(const MatrixF& rows, Index count, std::uint64_t seed);

}  // namespace lnrsi

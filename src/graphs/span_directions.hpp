#pragma once

#include "lnrsi/types.hpp"

namespace lnrsi {

/// For a low-rank representation Z = U S V^T, the rows of U sqrt(S) at unit length (Liu and others,
/// 2013). Their cosines compare whole rows of Z, so points that use the same others are alike even
/// if neither uses the other. A point that uses nothing gets zeros.
[[nodiscard]] MatrixF span_directions(const MatrixF& coefficients);

}  // namespace lnrsi

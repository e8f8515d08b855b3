#pragma once

#include "rpca/layout.hpp"

namespace lnrsi {

/// The most bytes that decompose() holds.
[[nodiscard]] double decomposition_bytes(const Layout& layout);

/// Robust PCA of checked points, of which that share is not NaN. The summary gets the weight, the
/// noise, and the convergence without its objective.
[[nodiscard]] RpcaResult decompose(const Points& points, const Layout& layout, double observed,
                                   const RpcaOptions& options);

}  // namespace lnrsi

#pragma once

#include "lnrsi/rpca.hpp"

namespace lnrsi {

/// Principal component pursuit by ADMM, on checked input, with the given weight in place of the
/// options' own. Fills in everything but the summary's settings.
[[nodiscard]] RpcaResult pursue_components(const Points& points, double weight,
                                           const RpcaOptions& options);

}  // namespace lnrsi

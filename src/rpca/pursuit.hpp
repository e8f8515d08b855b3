#pragma once

#include <optional>

#include "lnrsi/rpca.hpp"

namespace lnrsi {

/// Principal component pursuit by ADMM, on checked input, with the given weight in place of the
/// options' own. Fills in everything but the summary's settings, the noise and the model's units.
///
/// It stops early, as planned, once L and S keep having more than `most_unknowns` between them.
[[nodiscard]] RpcaResult pursue_components(const Points& points, double weight,
                                           const RpcaOptions& options,
                                           std::optional<double> most_unknowns = {});

}  // namespace lnrsi

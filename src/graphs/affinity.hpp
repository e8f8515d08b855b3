#pragma once

#include "lnrsi/types.hpp"

namespace lnrsi {

/// (|Z| + |Z|^T) / 2, without its diagonal and without stored zeros.
[[nodiscard]] Graph symmetrised(const Graph& coefficients);

}  // namespace lnrsi

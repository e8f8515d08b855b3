#pragma once

#include "graphs/method.hpp"

namespace lnrsi {

/// Least squares regression (Lu and others, 2012):  minimise |Z|^2 / 2 + fit |Y - ZY|^2 / 2.
[[nodiscard]] LearnedGraph learn_lsr(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

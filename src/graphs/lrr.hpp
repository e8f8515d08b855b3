#pragma once

#include "graphs/method.hpp"

namespace lnrsi {

/// Low-rank representation (Liu, Lin and Yu, 2010):  minimise |Z|_* + loss(Y - ZY).
/// The affinity is the fourth power of the cosines between Z's principal coordinates.
[[nodiscard]] LearnedGraph learn_lrr(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

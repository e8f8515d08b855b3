#pragma once

#include "graphs/method.hpp"

namespace lnrsi {

/// LNRSI with every point free to use every other: either low-rank term, loss and solver.
/// Time and memory grow with the square of the number of points.
[[nodiscard]] LearnedGraph learn_dense_lnrsi(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

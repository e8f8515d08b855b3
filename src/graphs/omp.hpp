#pragma once

#include "graphs/method.hpp"

namespace lnrsi {

/// Sparse subspace clustering by orthogonal matching pursuit (You, Robinson and Vidal, 2016).
[[nodiscard]] LearnedGraph learn_omp(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

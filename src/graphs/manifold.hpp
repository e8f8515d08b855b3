#pragma once

#include "graphs/method.hpp"

namespace lnrsi {

/// Weight 1 for each of the nearest neighbours.
[[nodiscard]] LearnedGraph learn_knn(const MethodInput& input, Summary& summary);

/// Laplacian eigenmaps (Belkin and Niyogi, 2003): a heat kernel on the nearest neighbours, whose
/// width is each point's mean distance to them.
[[nodiscard]] LearnedGraph learn_eigenmaps(const MethodInput& input, Summary& summary);

/// Locally linear embedding (Roweis and Saul, 2000): the weights, summing to 1, with which the
/// nearest neighbours best rebuild each point.
[[nodiscard]] LearnedGraph learn_lle(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

#pragma once

#include "graphs/method.hpp"

namespace lnrsi {

/// Sparse subspace clustering (Elhamifar and Vidal, 2013), with the elastic net of You, Li,
/// Robinson and Vidal (2016). representation/elastic_net.hpp states the objective.
[[nodiscard]] LearnedGraph learn_ssc(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

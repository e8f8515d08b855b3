#pragma once

#include "graphs/method.hpp"

namespace lnrsi {

/// The shape interaction matrix (Costeira and Kanade, 1998): the projector onto the points' leading
/// left singular vectors.
[[nodiscard]] LearnedGraph learn_sim(const MethodInput& input, Summary& summary);

/// Robust shape interaction (Wei and Lin, 2011): the same, after column-sparse cleaning.
[[nodiscard]] LearnedGraph learn_rsi(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

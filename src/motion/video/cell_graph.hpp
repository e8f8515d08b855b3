#pragma once

#include <cstdint>

#include "motion/video/view.hpp"

namespace lnrsi {

/// Symmetric, nonnegative links between the cells of a window that touch, flow into each other or
/// look alike. Cells are numbered view by view.
[[nodiscard]] Graph link_cells(const Window& window, std::uint64_t seed);

/// Spreads the views' evidence over the graph, and sets `moving` from the view at `first` on.
void spread_evidence(const Window& window, const Graph& links, Index first);

}  // namespace lnrsi

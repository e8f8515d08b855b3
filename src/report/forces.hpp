#pragma once

#include "lnrsi/types.hpp"

namespace lnrsi::report {

/// A row of x and a row of y, with a column for each node.
using Plane = Eigen::Array<float, 2, Eigen::Dynamic, Eigen::RowMajor>;

/// Moves the nodes so that linked ones lie close and all others apart, with the forces of UMAP
/// (McInnes, Healy and Melville, 2018). A node's links should weigh about 1 together.
void settle(const Graph& links, Plane& positions);

}  // namespace lnrsi::report

#pragma once

#include "lnrsi/io.hpp"

namespace lnrsi::io {

/// Adds the points of `part` below those of `stack`. The result is sparse if either is. Refuses
/// features that differ.
void stack_points(Dataset& stack, Dataset& part);

}  // namespace lnrsi::io

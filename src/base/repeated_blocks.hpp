#pragma once

#include <cstddef>
#include <functional>

namespace lnrsi {

/// As parallel_blocks, for a pass that is repeated over the same arrays and cannot fail. Each
/// thread starts on the same blocks every time, so it finds them in its own cache, and then helps
/// the others.
void repeated_blocks(std::ptrdiff_t total, std::ptrdiff_t size,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task);

}  // namespace lnrsi

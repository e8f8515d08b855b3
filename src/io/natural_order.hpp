#pragma once

#include <filesystem>
#include <vector>

namespace lnrsi::io {

/// Sorts paths in any case, with the numbers within them by value: 2 before 10, t_0.04 before
/// t_0.2.
void sort_naturally(std::vector<std::filesystem::path>& paths);

}  // namespace lnrsi::io

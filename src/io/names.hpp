#pragma once

#include "lnrsi/io.hpp"

namespace lnrsi::io {

/// Reads `count` names, one on each line. Empty lines at the end are left out.
[[nodiscard]] std::vector<std::string> read_names(const Path& path, Index count);

}  // namespace lnrsi::io

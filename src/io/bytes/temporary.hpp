#pragma once

#include <filesystem>

namespace lnrsi::io {

/// An unused hidden name in the folder of `target`, with the same extension. The first call for a
/// folder removes what killed runs left there under such names.
[[nodiscard]] std::filesystem::path temporary_beside(const std::filesystem::path& target);

}  // namespace lnrsi::io

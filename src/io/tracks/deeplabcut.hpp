#pragma once

#include <optional>
#include <string_view>

#include "io/contents.hpp"

namespace lnrsi::io {

/// Reads a table with a row for each frame, under header rows that start with "bodyparts" and
/// "coords". Each body part of each individual is a track. Gives no value for any other text.
[[nodiscard]] std::optional<Contents> read_deeplabcut(std::string_view content,
                                                      const Selection& selection);

}  // namespace lnrsi::io

#pragma once

#include <string_view>

#include "io/contents.hpp"

// The tracks of Brox and Malik's tracker: the numbers of frames and of tracks, and then for each
// track a line "label length" and that many lines "x y frame".
namespace lnrsi::io {

[[nodiscard]] bool starts_like_brox(std::string_view content);

/// The truth "label" is the file's own.
[[nodiscard]] Contents read_brox(std::string_view content, const Selection& selection,
                                 bool keep_sparse);

}  // namespace lnrsi::io

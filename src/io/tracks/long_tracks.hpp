#pragma once

#include "io/contents.hpp"

namespace lnrsi::io {

/// Reads tracks as n x 2F from a long table (track, frame, x, y) or a wide one (a row each).
[[nodiscard]] Contents read_long_tracks(Layout layout, const Selection& selection,
                                        bool keep_sparse);

}  // namespace lnrsi::io

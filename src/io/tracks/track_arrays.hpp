#pragma once

#include "io/contents.hpp"

namespace lnrsi::io {

/// Reads tracks as n x 2F from a file of arrays, with any mask of visibility that lies beside them.
[[nodiscard]] Dataset read_track_array(Input& input, const Selection& selection, bool transpose,
                                       bool keep_sparse);

}  // namespace lnrsi::io

#pragma once

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Maps that must treat each row alike work on tiles of exactly this height, padded with zeros.
/// BLAS rounds the rows at a ragged edge differently, and this is a multiple of every kernel's.
inline constexpr Index kRowTile = 192;

}  // namespace lnrsi

#pragma once

#include <cstring>

#include "lnrsi/frame.hpp"

namespace lnrsi {

/// The position of the first `value` in [from, end), or `end`. Masks are mostly long runs.
[[nodiscard]] inline Index find_level(const std::uint8_t* mask, Index from, Index end, int value) {
  const void* const found = std::memchr(mask + from, value, end - from);
  return found ? static_cast<const std::uint8_t*>(found) - mask : end;
}

/// A median filter, a closing and hole filling. The square is 5 pixels wide for frames about 240
/// high, and grows with the frame.
void clean_mask(Frame& mask);

}  // namespace lnrsi

#pragma once

#include <fast_float/fast_float.h>

namespace lnrsi::io {

/// Reads the plain number at the start of some text. Returns its end, or `start` if there is none.
inline const char* scan_number(const char* start, const char* end, char mark, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  if (start == end) return start;
  // The sign is as good as random, and fast_float would branch on it.
  const bool negative = *start == '-';
  const char* const digits = start + static_cast<int>(negative);
  if (digits == end || *digits == '-') return start;
  const auto result = fast_float::from_chars_advanced(digits, end, value, options);
  value *= 1 - 2 * static_cast<int>(negative);
  // "1," is a number before a separator, never one with a decimal comma.
  return result.ec == std::errc() && result.ptr[-1] != ',' ? result.ptr : start;
}

}  // namespace lnrsi::io

#pragma once

#include <algorithm>
#include <iterator>

namespace lnrsi {

/// The value that `share` of a non-empty range lies below. Reorders the range.
template <typename Range>
[[nodiscard]] auto quantile_in_place(Range& values, double share) {
  const auto count = std::ssize(values);
  const auto position = std::min(count - 1, static_cast<decltype(count)>(share * count));
  std::nth_element(values.begin(), values.begin() + position, values.end());
  return *(values.begin() + position);
}

/// The upper median of a non-empty range.
template <typename Range>
[[nodiscard]] auto median_of(Range values) {
  return quantile_in_place(values, 0.5);
}

}  // namespace lnrsi

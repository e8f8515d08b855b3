#pragma once

#include <algorithm>
#include <cstddef>

namespace lnrsi {

/// Asks for huge pages under a large block that has not been written yet. They make its first use
/// and scattered reads much faster. It is only advice, and does nothing for a small block.
void advise_huge_pages(void* block, std::size_t bytes);

/// An uninitialised Eigen matrix or vector of the given sizes, with that advice.
template <typename Dense, typename... Sizes>
[[nodiscard]] Dense on_huge_pages(Sizes... sizes) {
  Dense dense(sizes...);
  advise_huge_pages(dense.data(), dense.size() * sizeof(*dense.data()));
  return dense;
}

/// Starts to fetch the beginning of a row from memory. The processor follows on from there.
template <typename Dense>
[[gnu::always_inline]] inline void prefetch_row(const Dense& rows, std::ptrdiff_t row) {
  constexpr std::ptrdiff_t kPerCacheLine = 64 / sizeof(*rows.data());
  constexpr std::ptrdiff_t kMost = 8 * kPerCacheLine;
  const auto* const values = rows.row(row).data();
  const std::ptrdiff_t count = std::min(rows.cols(), kMost);
  for (std::ptrdiff_t j = 0; j < count; j += kPerCacheLine) __builtin_prefetch(values + j);
  __builtin_prefetch(values + count - 1);
}

}  // namespace lnrsi

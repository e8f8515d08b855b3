#pragma once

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

}  // namespace lnrsi

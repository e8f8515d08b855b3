#pragma once

#include <cstddef>

namespace lnrsi {

/// How many pieces of at most `size` make up `total`.
[[nodiscard]] constexpr std::ptrdiff_t pieces_for(std::ptrdiff_t total, std::ptrdiff_t size) {
  return (total + size - 1) / size;
}

/// The least multiple of `size` that holds `total`.
[[nodiscard]] constexpr std::ptrdiff_t padded_to(std::ptrdiff_t total, std::ptrdiff_t size) {
  return pieces_for(total, size) * size;
}

}  // namespace lnrsi

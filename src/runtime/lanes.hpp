#pragma once

namespace lnrsi {

inline constexpr int kLanes = 8;

/// Eight floats at any address, for LNRSI_VECTORISED loops that must keep their sums in registers.
/// Pass them by pointer or reference only: the two instruction sets pass values differently.
using Lanes __attribute__((vector_size(4 * kLanes), aligned(4), may_alias)) = float;

[[gnu::always_inline]] inline Lanes* as_lanes(float* values) {
  return reinterpret_cast<Lanes*>(values);
}
[[gnu::always_inline]] inline const Lanes* as_lanes(const float* values) {
  return reinterpret_cast<const Lanes*>(values);
}

}  // namespace lnrsi

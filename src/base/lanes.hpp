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

[[gnu::always_inline]] inline float total_of(const Lanes& s) {
  return ((s[0] + s[4]) + (s[1] + s[5])) + ((s[2] + s[6]) + (s[3] + s[7]));
}

/// As many doubles as take the same room.
using DoubleLanes __attribute__((vector_size(sizeof(Lanes)), aligned(8), may_alias)) = double;

[[gnu::always_inline]] inline DoubleLanes* as_lanes(double* values) {
  return reinterpret_cast<DoubleLanes*>(values);
}
[[gnu::always_inline]] inline const DoubleLanes* as_lanes(const double* values) {
  return reinterpret_cast<const DoubleLanes*>(values);
}

}  // namespace lnrsi

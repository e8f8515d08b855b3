#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Spreads every bit of a number over all the others (SplitMix64's finaliser).
[[nodiscard]] constexpr std::uint64_t scrambled(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15U;
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

/// Seeded random numbers. The standard fixes its engines but not its distributions, so these are
/// derived here to give the same draws with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Uniform in [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  /// Uniform in 0 to count - 1.
  Index below(Index count) { return static_cast<Index>(engine_() % count); }
  double normal();
  Matrix normal_matrix(Index rows, Index cols);
  /// `count` different indices below n, ascending; all of them when count >= n.
  std::vector<Index> sample(Index n, Index count);

 private:
  std::mt19937_64 engine_;
};

}  // namespace lnrsi

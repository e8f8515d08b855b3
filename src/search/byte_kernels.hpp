#pragma once

#include <cstdint>

#include "lnrsi/types.hpp"

// The inner loops of ByteScreen. They are written for AVX2, as compilers find neither its product
// of bytes nor its masks by themselves.
namespace lnrsi {

using ByteScore = std::int16_t;

/// A panel holds this many points. For each pair of coordinates in turn, it has two bytes a point.
inline constexpr Index kBytePanel = 32;
/// The byte that stands for a coordinate of 0.
inline constexpr int kByteZero = 128;
/// Directions that are scored at once.
inline constexpr Index kByteRows = 6;
/// The scores of a fold are laid out in rows of kFoldWidth, and each column has a peak.
inline constexpr Index kFoldWidth = 16;
inline constexpr Index kFoldDepth = 8;
inline constexpr Index kFoldPoints = kFoldWidth * kFoldDepth;

/// Two coordinates of a direction, whose sizes sum to at most 128.
[[nodiscard]] inline std::uint32_t byte_pair(int first, int second) {
  return 0x10001U * (static_cast<std::uint8_t>(first) + 256U * static_cast<std::uint8_t>(second));
}

struct ByteProducts {
  const std::uint8_t* panels;
  Index folds;
  Index pairs;
  const std::uint32_t* directions;  ///< For each pair in turn, kByteRows byte_pairs.
  const ByteScore* starts;
  /// For each direction, |start + direction . point| for each point, with sums that wrap round.
  ByteScore* scores;
  ByteScore* peaks;  ///< Likewise, the highest in each column of each fold.
};

[[nodiscard]] inline Index point_under(Index peak, Index depth) {
  return peak / kFoldWidth * kFoldPoints + depth * kFoldWidth + peak % kFoldWidth;
}

struct ByteKernels {
  /// Computes at least the first `rows` directions.
  void (*multiply)(const ByteProducts& products, Index rows);
  /// The place of the first of the highest peaks.
  Index (*highest_peak)(const ByteScore* peaks, Index folds);
  Index (*count_reaching)(const ByteScore* peaks, Index folds, ByteScore least);
  /// Lists the points whose scores reach `least`, and returns how many do. The list needs room for
  /// one more than all points.
  Index (*list_reaching)(const ByteScore* scores, const ByteScore* peaks, Index folds,
                         ByteScore least, int* points);
};

/// Null on a processor that has none.
[[nodiscard]] const ByteKernels* byte_kernels();

}  // namespace lnrsi

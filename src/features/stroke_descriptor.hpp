#pragma once

#include "features/glyph.hpp"

namespace lnrsi {

inline constexpr int kStrokeCells = 6;
inline constexpr int kStrokeDirections = 8;
inline constexpr int kDescriptorLength = kStrokeCells * kStrokeCells * kStrokeDirections;

/// Writes how much of the outline faces each direction in each cell of a grid (Liu, Nakashima, Sako
/// and Fujisawa, 2003), as a vector of unit length, or of zeros for a blank canvas.
void describe_strokes(const Canvas& canvas, float* descriptor);

}  // namespace lnrsi

#include "features/stroke_descriptor.hpp"

#include <cmath>
#include <numbers>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr int kPlaneRow = kStrokeDirections * kGlyphSide;
/// Cells overlap: each is a Gaussian whose deviation is this share of their spacing.
constexpr double kCellBlur = 0.5;

using CellWeights = std::array<std::array<float, kGlyphSide>, kStrokeCells>;

CellWeights make_cell_weights() {
  CellWeights weights;
  for (int cell = 0; cell < kStrokeCells; ++cell) {
    for (int i = 0; i < kGlyphSide; ++i) {
      const double offset = ((i + 0.5) * kStrokeCells / kGlyphSide - (cell + 0.5)) / kCellBlur;
      weights[cell][i] = static_cast<float>(std::exp(-offset * offset / 2));
    }
  }
  return weights;
}

inline float positive_part(float value) { return value > 0 ? value : 0; }
inline float shared_part(float a, float b) {
  return std::numbers::sqrt2_v<float> * positive_part(a < b ? a : b);
}

/// Splits each Sobel gradient between the two nearest of eight directions, as a parallelogram.
LNRSI_VECTORISED void direction_planes(const float* canvas, float* planes) {
  for (int y = 0; y < kGlyphSide; ++y, planes += kPlaneRow) {
    const float* const above = canvas + y * kCanvasSide;
    const float* const level = above + kCanvasSide;
    const float* const below = level + kCanvasSide;
#pragma omp simd
    for (int x = 0; x < kGlyphSide; ++x) {
      const float falling = below[x + 2] - above[x];
      const float rising = above[x + 2] - below[x];
      const float gx = falling + rising + 2 * (level[x + 2] - level[x]);
      const float gy = falling - rising + 2 * (below[x + 1] - above[x + 1]);
      planes[0 * kGlyphSide + x] = positive_part(gx - std::abs(gy));
      planes[1 * kGlyphSide + x] = shared_part(gx, gy);
      planes[2 * kGlyphSide + x] = positive_part(gy - std::abs(gx));
      planes[3 * kGlyphSide + x] = shared_part(-gx, gy);
      planes[4 * kGlyphSide + x] = positive_part(-gx - std::abs(gy));
      planes[5 * kGlyphSide + x] = shared_part(-gx, -gy);
      planes[6 * kGlyphSide + x] = positive_part(-gy - std::abs(gx));
      planes[7 * kGlyphSide + x] = shared_part(gx, -gy);
    }
  }
}

LNRSI_VECTORISED void pool_cells(const float* planes, const CellWeights& weights, float* cells) {
  for (const auto& down : weights) {
    float band[kPlaneRow] = {};
    for (int y = 0; y < kGlyphSide; y += 4) {
      const float* const rows = planes + y * kPlaneRow;
#pragma omp simd
      for (int i = 0; i < kPlaneRow; ++i) {
        band[i] += down[y] * rows[i] + down[y + 1] * rows[kPlaneRow + i] +
                   down[y + 2] * rows[2 * kPlaneRow + i] + down[y + 3] * rows[3 * kPlaneRow + i];
      }
    }
    float by_column[kGlyphSide][kStrokeDirections];
    for (int direction = 0; direction < kStrokeDirections; ++direction) {
      for (int x = 0; x < kGlyphSide; ++x)
        by_column[x][direction] = band[direction * kGlyphSide + x];
    }
    for (const auto& across : weights) {
#pragma omp simd
      for (int direction = 0; direction < kStrokeDirections; ++direction) {
        float sum = 0;
#pragma GCC unroll 24
        for (int x = 0; x < kGlyphSide; ++x) sum += across[x] * by_column[x][direction];
        cells[direction] = sum;
      }
      cells += kStrokeDirections;
    }
  }
}

/// The power 3/8 evens out the variances of strong and weak cells.
LNRSI_VECTORISED void compress_cells(float* cells) {
  float squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int i = 0; i < kDescriptorLength; ++i) {
    const float fourth_root = std::sqrt(std::sqrt(cells[i]));
    cells[i] = fourth_root * std::sqrt(fourth_root);
    squares += cells[i] * cells[i];
  }
  const float scale = squares > 0 ? 1 / std::sqrt(squares) : 0;
#pragma omp simd
  for (int i = 0; i < kDescriptorLength; ++i) cells[i] *= scale;
}

}  // namespace

void describe_strokes(const Canvas& canvas, float* descriptor) {
  static_assert(kGlyphSide % 4 == 0, "pool_cells takes four rows at a time");
  static const CellWeights weights = make_cell_weights();
  float planes[kGlyphSide * kPlaneRow];
  direction_planes(canvas.data(), planes);
  pool_cells(planes, weights, descriptor);
  compress_cells(descriptor);
}

}  // namespace lnrsi

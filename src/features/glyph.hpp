#pragma once

#include <array>
#include <vector>

#include "lnrsi/types.hpp"

// Brings an image of a character to a standard position, size and slant.
namespace lnrsi {

inline constexpr int kGlyphSide = 24;
/// A pixel more on every side, for the gradients.
inline constexpr int kCanvasSide = kGlyphSide + 2;
/// Ink from 0 to 1, row by row.
using Canvas = std::array<float, kCanvasSide * kCanvasSide>;

/// The canvas point (u, v), each from -1 to 1, lies in the image at
/// (x + half_width u + lean v, y + half_height v).
struct Placement {
  float x = 0;
  float y = 0;
  float half_width = 0;
  float half_height = 0;
  float lean = 0;
};

/// Reuses its buffers from one image to the next.
class Glyph {
 public:
  explicit Glyph(ImageShape shape) : shape_(shape) {}

  /// Finds the ink, light or dark, and draws it upright and centred by its moments.
  void draw(const double* pixels, Canvas& canvas);

 private:
  void find_ink(const double* pixels);
  void measure();
  void coarsen();

  ImageShape shape_;
  std::vector<double> border_;
  MatrixF ink_;  ///< With a blank margin, so that sampling needs no tests.
  Placement place_;
};

}  // namespace lnrsi

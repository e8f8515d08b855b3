#pragma once

#include <vector>

#include "background/lighting.hpp"

namespace lnrsi {

/// Pixels fitted together. A tile's columns hold one channel of every pixel, then the next.
inline constexpr int kFitTile = 64;
inline constexpr int kScatterRows = 7;

/// The weighted regression of a tile of pixels on the lighting curves.
class PixelFit {
 public:
  PixelFit(const Lighting& lighting, const std::vector<Index>& times, int channels);

  /// Finds the coefficients and the fitted values from the samples and their weights.
  void solve();
  /// kScatterRows x pixels: the lower triangle, by rows, of the weighted sum of the residuals'
  /// outer products, and then the sum of the weights. Grey counts as three equal channels.
  [[nodiscard]] MatrixF scatter() const;

  MatrixF samples;       ///< Times x the tile's columns.
  MatrixF weights;       ///< Times x pixels.
  MatrixF coefficients;  ///< Curves x the tile's columns.
  MatrixF fitted;        ///< Times x the tile's columns.

 private:
  MatrixF curves_;
  MatrixF curve_products_;
  VectorF ridges_;
  MatrixF normal_;
};

}  // namespace lnrsi

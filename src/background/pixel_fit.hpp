#pragma once

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Pixels fitted together. A tile's columns hold one channel of every pixel, then the next.
inline constexpr int kFitTile = 64;

struct PixelFit {
  MatrixF coefficients;  ///< Curves x the tile's columns.
  MatrixF fitted;        ///< Samples x the tile's columns.
};

/// Regresses each pixel's samples (rows) on the curves, whose coefficients have the given prior
/// variances. The fit starts at the pixel's commonest colour and ignores samples that are further
/// than about `tolerance` from it, so it holds where the background is seen only at times.
[[nodiscard]] PixelFit fit_pixels(const MatrixF& samples, const MatrixF& curves,
                                  const VectorF& variances, float tolerance);

}  // namespace lnrsi

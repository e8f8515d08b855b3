#pragma once

#include "background/window.hpp"
#include "linalg/products.hpp"

namespace lnrsi {

/// A channel's variance at the median pixel. `scatter` has a picture for each row of
/// PixelFit::scatter(), one below another.
[[nodiscard]] float typical_variance(const Plane& scatter);

/// Replaces each pixel's scatter by the lower triangular matrix that whitens its residuals, and by
/// the inverse of the noise in its slopes. `colours` has the background's rows, channel by channel.
/// A `tolerance` below 1 lowers the noise that even a perfectly calm pixel is allowed.
void whiten_scatter(Plane& scatter, const ConstRef<float>& colours, float variance,
                    float tolerance);

}  // namespace lnrsi

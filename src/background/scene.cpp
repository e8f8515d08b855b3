#include "background/scene.hpp"

#include <algorithm>
#include <cmath>

#include "background/noise.hpp"
#include "background/pixel_fit.hpp"
#include "background/shadows.hpp"
#include "background/views.hpp"
#include "base/job.hpp"

namespace lnrsi {
namespace {

/// With the usual tolerances, a plain object stands out once it differs by about this many levels,
/// or by this many times the noise.
constexpr double kUsualThreshold = 14;
constexpr double kNoiseMultiple = 3;
/// The sketches, and all that is found from them.
constexpr double kValuesPerCell = 600;

/// Fills the coefficients, and leaves each pixel's scatter in place of its whitening.
void fit_every_pixel(const Window& window, const Sketches& sketches, const Lighting& lighting,
                     const Plane& views, Scene& scene) {
  const Grid& grid = sketches.grid;
  const Index height = window.shape().height;
  const Index width = window.shape().width;
  const Index rank = lighting.curves.cols();
  scene.coefficients.resize(rank * height, window.channels() * width);
  scene.whitening.resize(kScatterRows * height, width);
  const auto store = [&](const PixelFit& fit, Index y, Index x) {
    const Index count = std::min<Index>(kFitTile, width - x);
    for (Index k = 0; k < rank; ++k) {
      for (int c = 0; c < window.channels(); ++c) {
        std::copy_n(&fit.coefficients(k, c * kFitTile), count,
                    &scene.coefficients(k * height + y, c * width + x));
      }
    }
    const MatrixF scatter = fit.scatter();
    for (int e = 0; e < kScatterRows; ++e)
      std::copy_n(&scatter(e, 0), count, &scene.whitening(e * height + y, x));
  };
  parallel_for(grid.rows, [&](Index row) {
    PixelFit fit(lighting, sketches.times, window.channels());
    for (Index x = 0; x < width; x += kFitTile) {
      for (int p = 0; p < kFitTile; ++p) {
        fit.weights.col(p) = views.col(grid.cell_at(row * grid.side, std::min(x + p, width - 1)));
      }
      for (Index y = row * grid.side; y < std::min(height, (row + 1) * grid.side); ++y) {
        for (Index s = 0; s < sketches.count(); ++s) {
          window.read(sketches.times[s], y, x, kFitTile, &fit.samples(s, 0), kFitTile);
        }
        fit.solve();
        store(fit, y, x);
      }
    }
  });
}

}  // namespace

double scene_bytes(ImageShape shape, int channels) {
  const double pixels = shape.height * shape.width;
  return sizeof(float) * (pixels * (kMostLightingCurves * channels + kScatterRows + 1) +
                          kValuesPerCell * grid_for(shape).cells());
}

void learn_scene(const Window& window, std::optional<double> threshold, Scene& scene) {
  const Sketches sketches = sketch_window(window);
  const Election election = elect_background(sketches, scene.memory);
  const Lighting lighting = learn_lighting(window, sketches, election.likeness);
  const Views views = find_views(sketches, election, lighting, scene.memory);
  scene.curves = lighting.curves;
  scene.memory = views.memory;
  scene.darkest_shadow = darkest_shadow(sketches, views.backgrounds);
  fit_every_pixel(window, sketches, lighting, views.weights, scene);

  const float variance = typical_variance(scene.whitening);
  const double per_user_level = window.scale.per_user_level;
  scene.least_change = threshold.value_or(0) * per_user_level;
  scene.tolerance = threshold ? std::min(1.0, scene.least_change / kUsualThreshold) : 1;
  scene.threshold = threshold.value_or(
      std::hypot(kUsualThreshold, kNoiseMultiple * std::sqrt(variance)) / per_user_level);
  whiten_scatter(scene.whitening, scene.coefficients.topRows(window.shape().height), variance,
                 scene.tolerance);
}

}  // namespace lnrsi

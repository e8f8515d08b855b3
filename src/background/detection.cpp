#include "background/detection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "background/masks.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// A change that is seen in this many of the window's spans is flicker or ripple.
constexpr int kFlickerSpans = 7;
/// Fewer are enough if the colour is that of the background close by: something is swaying.
constexpr int kSwaySpans = 3;
/// How far things may sway, as a share of the frame's shorter side, and the distances tried.
constexpr double kSwayReach = 0.025;
constexpr int kSwayRings = 3;

LNRSI_VECTORISED void combine_curves(const float* weights, int curves, const float* coefficients,
                                     Index values, std::uint8_t* background) {
  constexpr Index kBlock = 512;
  for (Index first = 0; first < values; first += kBlock) {
    const Index count = std::min(kBlock, values - first);
    float sums[kBlock];
    std::fill_n(sums, kBlock, 0.5F);  // So that truncating rounds.
    for (int k = 0; k < curves; ++k) {
      const float* const row = coefficients + k * values + first;
#pragma omp simd
      for (Index i = 0; i < count; ++i) sums[i] += weights[k] * row[i];
    }
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      const float level = sums[i] > 0 ? (sums[i] < 255 ? sums[i] : 255) : 0;
      background[first + i] = static_cast<std::uint8_t>(static_cast<int>(level));
    }
  }
}

inline std::uint8_t level_gap(std::uint8_t a, std::uint8_t b) { return a > b ? a - b : b - a; }

inline std::uint8_t colour_gap(const std::uint8_t* a, const std::uint8_t* b, int channels) {
  const std::uint8_t first = level_gap(a[0], b[0]);
  return channels == 1 ? first
                       : std::max(first, std::max(level_gap(a[1], b[1]), level_gap(a[2], b[2])));
}

LNRSI_VECTORISED void mark_changes(const std::uint8_t* frame, const std::uint8_t* background,
                                   const std::uint8_t* thresholds, Index pixels, int channels,
                                   std::uint8_t* mask) {
  if (channels == 1) {
#pragma omp simd
    for (Index p = 0; p < pixels; ++p) {
      mask[p] = level_gap(frame[p], background[p]) > thresholds[p] ? 255 : 0;
    }
    return;
  }
#pragma omp simd
  for (Index p = 0; p < pixels; ++p) {
    mask[p] = colour_gap(frame + 3 * p, background + 3 * p, 3) > thresholds[p] ? 255 : 0;
  }
}

/// The number of spans in which some sample's residual was within `radius` of this one.
LNRSI_VECTORISED int spans_with_change(const std::int8_t* residuals, const std::uint8_t* colour,
                                       const std::uint8_t* background, int channels, int radius) {
  std::uint8_t matches[kSceneSamples];
  std::memset(matches, 1, kSceneSamples);
  for (int c = 0; c < channels; ++c, residuals += kSceneSamples) {
    const int change = colour[c] - background[c];
    const auto low = static_cast<std::int8_t>(std::max(-255, change - radius) / 2);
    const auto high = static_cast<std::int8_t>(std::min(255, change + radius) / 2);
#pragma omp simd
    for (int s = 0; s < kSceneSamples; ++s) {
      const std::int8_t nearest = std::min(high, std::max(low, residuals[s]));
      matches[s] = nearest == residuals[s] ? matches[s] : 0;
    }
  }
  static_assert(kSceneSpans == sizeof(std::uint64_t));
  std::uint64_t spans = 0;
  for (int s = 0; s < kSceneSamples; s += kSceneSpans) {
    std::uint64_t round = 0;
    std::memcpy(&round, matches + s, kSceneSpans);
    spans |= round;
  }
  return std::popcount(spans);
}

bool seen_close_by(const Frame& background, Index pixel, const std::uint8_t* colour, int radius) {
  const auto [height, width] = background.shape;
  const Index step =
      std::max<Index>(1, std::lround(kSwayReach * std::min(height, width) / kSwayRings));
  const Index x = pixel % width;
  const Index y = pixel / width;
  for (Index ring = step; ring <= kSwayRings * step; ring += step) {
    for (const Index row : {y - ring, y, y + ring}) {
      for (const Index column : {x - ring, x, x + ring}) {
        if (row < 0 || row >= height || column < 0 || column >= width) continue;
        const std::uint8_t* const other =
            &background.pixels[(row * width + column) * background.channels];
        if (colour_gap(colour, other, background.channels) <= radius) return true;
      }
    }
  }
  return false;
}

}  // namespace

void render_background(const Scene& scene, Index time, Frame& background) {
  combine_curves(&scene.curves(time, 0), scene.curves.cols(), scene.coefficients.data(),
                 scene.coefficients.cols(), background.pixels.data());
}

Frame detect_foreground(const Scene& scene, const Frame& frame, const Frame& background) {
  const Index pixels = std::ssize(scene.thresholds);
  const int channels = frame.channels;
  Frame mask{frame.shape, 1, std::vector<std::uint8_t>(pixels)};
  mark_changes(frame.pixels.data(), background.pixels.data(), scene.thresholds.data(), pixels,
               channels, mask.pixels.data());
  const int radius = scene.least_threshold;
  const auto next_change = [&](Index from) {
    return find_level(mask.pixels.data(), from, pixels, 255);
  };
  for (Index p = next_change(0); p < pixels; p = next_change(p + 1)) {
    const std::uint8_t* const colour = &frame.pixels[p * channels];
    const int spans = spans_with_change(&scene.residuals(p * channels, 0), colour,
                                        &background.pixels[p * channels], channels, radius);
    if (spans >= kFlickerSpans ||
        (spans >= kSwaySpans && seen_close_by(background, p, colour, radius))) {
      mask.pixels[p] = 0;
    }
  }
  return mask;
}

}  // namespace lnrsi

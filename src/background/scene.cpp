#include "background/scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "background/pixel_fit.hpp"
#include "base/job.hpp"
#include "base/vectorised.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// The automatic threshold is the largest of a share of the scene's brightness, a multiple of the
/// typical pixel's deviation, and the size of compression artefacts.
constexpr double kBrightnessShare = 0.08;
constexpr double kNoiseMultiple = 7;
constexpr double kLeastThreshold = 6;
/// A restless pixel's threshold is this multiple of its own deviation.
constexpr double kRestlessMultiple = 10;
/// A pixel's deviation is the residual that this many samples stay within. It is a low quantile,
/// because busy places show their background only now and then.
constexpr int kCalmSamples = kSceneSamples / 16;
constexpr double kHighestThreshold = 254;

using SampleFrames = std::array<Index, kSceneSamples>;

SampleFrames sample_frames(Index frames) {
  SampleFrames chosen;
  for (int s = 0; s < kSceneSamples; ++s) {
    const int order = s % kSceneSpans * (kSceneSamples / kSceneSpans) + s / kSceneSpans;
    chosen[s] = (2 * order + 1) * frames / (Index{2} * kSceneSamples);
  }
  return chosen;
}

/// A short last tile ends in zeros, which are fitted and ignored.
void load_tile(const Window& window, const SampleFrames& frames, Index first, Index count,
               MatrixF& samples) {
  const int channels = window[0].channels;
  for (int s = 0; s < kSceneSamples; ++s) {
    const std::uint8_t* const pixels = window[frames[s]].pixels.data() + first * channels;
    for (int c = 0; c < channels; ++c) {
      float* const out = &samples(s, c * kFitTile);
      for (Index p = 0; p < count; ++p) out[p] = pixels[p * channels + c];
    }
  }
}

LNRSI_VECTORISED void halve_residuals(const float* samples, const float* fitted, Index count,
                                      std::int8_t* halves) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const float background = std::min(255.0F, std::max(0.0F, fitted[i]));
    halves[i] = static_cast<std::int8_t>(static_cast<int>(samples[i] - background) / 2);
  }
}

/// Finds each pixel's deviation bit by bit, since counting vectorises and sorting does not.
LNRSI_VECTORISED void find_deviations(const float* samples, const float* fitted, int channels,
                                      std::uint8_t* deviations) {
  std::uint8_t sizes[kSceneSamples][kFitTile] = {};
  for (auto& size : sizes) {
    for (int c = 0; c < channels; ++c, samples += kFitTile, fitted += kFitTile) {
#pragma omp simd
      for (int p = 0; p < kFitTile; ++p) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative; lround would not vectorise.
        const int gap = static_cast<int>(std::abs(samples[p] - fitted[p]) + 0.5F);
        size[p] = std::max(size[p], static_cast<std::uint8_t>(gap < 255 ? gap : 255));
      }
    }
  }
  std::fill_n(deviations, kFitTile, 0);
  for (std::uint8_t bit = 128; bit > 0; bit /= 2) {
    std::uint8_t below[kFitTile] = {};
    for (const auto& size : sizes) {
#pragma omp simd
      for (int p = 0; p < kFitTile; ++p)
        below[p] += size[p] < static_cast<std::uint8_t>(deviations[p] | bit);
    }
    for (int p = 0; p < kFitTile; ++p) deviations[p] += below[p] < kCalmSamples ? bit : 0;
  }
}

/// Leaves the pixels' deviations in place of their thresholds.
void store_tile(const MatrixF& samples, const PixelFit& fit, Index first, Index count,
                Scene& scene) {
  const int channels = samples.cols() / kFitTile;
  RowMatrix<std::int8_t> halves(samples.rows(), samples.cols());
  halve_residuals(samples.data(), fit.fitted.data(), samples.size(), halves.data());
  for (Index p = 0; p < count; ++p) {
    for (int c = 0; c < channels; ++c) {
      const Index value = (first + p) * channels + c;
      scene.coefficients.col(value) = fit.coefficients.col(c * kFitTile + p);
      scene.residuals.row(value) = halves.col(c * kFitTile + p);
    }
  }
  std::uint8_t deviations[kFitTile];
  find_deviations(samples.data(), fit.fitted.data(), channels, deviations);
  std::copy_n(deviations, count, &scene.thresholds[first]);
}

}  // namespace

double scene_bytes(const Frame& frame) {
  return static_cast<double>(frame.pixels.size()) *
         (kSceneSamples + kMostLightingCurves * sizeof(float) + 1);
}

void learn_scene(const Window& window, std::optional<double> threshold, Scene& scene) {
  const Lighting lighting = learn_lighting(window);
  const SampleFrames frames = sample_frames(std::ssize(window));
  const MatrixF sampled_curves = lighting.curves(frames, Eigen::all);
  const double visible = std::max(kLeastThreshold, kBrightnessShare * lighting.brightness);

  const int channels = window[0].channels;
  const Index values = std::ssize(window[0].pixels);
  scene.curves = lighting.curves;
  scene.coefficients.resize(lighting.curves.cols(), values);
  scene.residuals.resize(values, kSceneSamples);
  scene.thresholds.resize(values / channels);
  parallel_blocks(values / channels, kFitTile, [&](Index first, Index count) {
    MatrixF samples = MatrixF::Zero(kSceneSamples, channels * kFitTile);
    load_tile(window, frames, first, count, samples);
    const PixelFit fit =
        fit_pixels(samples, sampled_curves, lighting.variances, static_cast<float>(visible));
    store_tile(samples, fit, first, count, scene);
  });

  const double noise = kNoiseMultiple * median_of(scene.thresholds);
  const double least = threshold.value_or(std::min(kHighestThreshold, std::max(visible, noise)));
  scene.least_threshold = static_cast<int>(least);
  for (std::uint8_t& pixel : scene.thresholds) {
    pixel =
        static_cast<std::uint8_t>(std::clamp(kRestlessMultiple * pixel, least, kHighestThreshold));
  }
}

}  // namespace lnrsi

#include "features/glyph.hpp"

#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

/// The glyph reaches this many standard deviations of the ink from its centre.
constexpr double kGlyphReach = 1.85;
/// A narrow shape is widened only partly, so that a 1 does not become a block.
constexpr double kAspectKept = 0.6;
constexpr double kSteepestSlant = 1;
/// Fainter ink may be the paper's grain, so it does not count towards the moments.
constexpr float kGrain = 0.15F;
/// The variance of a pixel's own square.
constexpr double kPixelVariance = 1.0 / 12;

struct InkRange {
  double least;
  double most;
};

LNRSI_VECTORISED InkRange range_of(const double* pixels, Index count) {
  double least = pixels[0];
  double most = pixels[0];
#pragma omp simd reduction(min : least) reduction(max : most)
  for (Index i = 0; i < count; ++i) {
    least = pixels[i] < least ? pixels[i] : least;
    most = pixels[i] > most ? pixels[i] : most;
  }
  return {least, most};
}

LNRSI_VECTORISED void write_ink(const double* pixels, ImageShape shape, double paper, double gain,
                                float* ink) {
  for (Index y = 0; y < shape.height; ++y) {
    const double* const in = pixels + y * shape.width;
    float* const out = ink + (y + 1) * (shape.width + 2) + 1;
#pragma omp simd
    for (Index x = 0; x < shape.width; ++x) {
      const auto value = static_cast<float>((in[x] - paper) * gain);
      out[x] = value > 0 ? value : 0;
    }
  }
}

/// Sums of ink times 1, x, y, xx, xy and yy.
struct InkSums {
  double mass = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
};

LNRSI_VECTORISED InkSums sum_ink(const float* ink, int height, int width) {
  InkSums sums;
  for (int y = 0; y < height; ++y, ink += width) {
    float mass = 0;
    float first = 0;
    float second = 0;
#pragma omp simd reduction(+ : mass, first, second)
    for (int x = 0; x < width; ++x) {
      const float weight = ink[x] > kGrain ? ink[x] : 0;
      mass += weight;
      first += weight * x;
      second += weight * x * x;
    }
    const double row = y;
    sums = {sums.mass + mass, sums.x + first,        sums.y + row * mass,
            sums.xx + second, sums.xy + row * first, sums.yy + row * row * mass};
  }
  return sums;
}

/// Bilinear samples of `ink`.
LNRSI_VECTORISED void resample(const float* ink, int height, int width, Placement place,
                               float* canvas) {
  constexpr int kCount = kCanvasSide * kCanvasSide;
  constexpr float kStep = 2.0F / kGlyphSide;
  constexpr float kStart = -kStep * (kCanvasSide - 1) / 2;
  int corners[kCount];
  float across[kCount];
  float down[kCount];
#pragma omp simd
  for (int i = 0; i < kCount; ++i) {
    const int line = i / kCanvasSide;
    const float u = kStart + kStep * (i - line * kCanvasSide);
    const float v = kStart + kStep * line;
    float x = place.x + place.half_width * u + place.lean * v;
    float y = place.y + place.half_height * v;
    x = x > 0 ? (x < width - 1 ? x : width - 1) : 0;
    y = y > 0 ? (y < height - 1 ? y : height - 1) : 0;
    const int column = x < width - 2 ? static_cast<int>(x) : width - 2;
    const int row = y < height - 2 ? static_cast<int>(y) : height - 2;
    corners[i] = row * width + column;
    across[i] = x - column;
    down[i] = y - row;
  }
#pragma omp simd
  for (int i = 0; i < kCount; ++i) {
    const int at = corners[i];
    const float upper = ink[at] + across[i] * (ink[at + 1] - ink[at]);
    const float lower = ink[at + width] + across[i] * (ink[at + width + 1] - ink[at + width]);
    canvas[i] = upper + down[i] * (lower - upper);
  }
}

}  // namespace

void Glyph::draw(const double* pixels, Canvas& canvas) {
  find_ink(pixels);
  measure();
  coarsen();
  resample(ink_.data(), ink_.rows(), ink_.cols(), place_, canvas.data());
}

void Glyph::find_ink(const double* pixels) {
  const auto [height, width] = shape_;
  border_.assign(pixels, pixels + width);
  border_.insert(border_.end(), pixels + (height - 1) * width, pixels + height * width);
  for (Index y = 0; y < height; ++y) {
    border_.push_back(pixels[y * width]);
    border_.push_back(pixels[y * width + width - 1]);
  }
  // The paper is the end of the range that the border is mostly nearer to. Ink may cover much of
  // the border, so the paper's level is read from that end's half of it.
  const auto [least, most] = range_of(pixels, height * width);
  const double middle = least / 2 + most / 2;
  const auto light =
      std::count_if(border_.begin(), border_.end(), [&](double v) { return v > middle; });
  const bool dark_ink = 2 * light > std::ssize(border_);
  std::erase_if(border_, [&](double v) { return (v > middle) != dark_ink; });
  const double paper = quantile_in_place(border_, 0.5);
  const double contrast = (dark_ink ? least : most) - paper;
  ink_.setZero(height + 2, width + 2);
  if (std::isnormal(contrast)) write_ink(pixels, shape_, paper, 1 / contrast, ink_.data());
}

void Glyph::measure() {
  const InkSums sums = sum_ink(ink_.data(), ink_.rows(), ink_.cols());
  const double mass = sums.mass > 0 ? sums.mass : 1;
  const double x = sums.x / mass;
  const double y = sums.y / mass;
  const double tall = std::max(0.0, sums.yy / mass - y * y) + kPixelVariance;
  const double covariance = sums.xy / mass - x * y;
  const double slant = std::clamp(covariance / tall, -kSteepestSlant, kSteepestSlant);
  const double upright = sums.xx / mass - x * x - 2 * slant * covariance + slant * slant * tall;
  const double wide = std::max(0.0, upright) + kPixelVariance;
  const double longer = std::max(tall, wide);
  const auto reach = [&](double variance) {
    return kGlyphReach * std::sqrt(longer * std::pow(variance / longer, kAspectKept));
  };
  place_.x = x;
  place_.y = y;
  place_.half_width = reach(wide);
  place_.half_height = reach(tall);
  place_.lean = slant * place_.half_height;
}

/// Averages blocks of a large image, whose thin strokes could otherwise fall between the samples.
void Glyph::coarsen() {
  const auto block = [](float half) {
    return std::max<Index>(1, std::lround(2 * half / kGlyphSide));
  };
  const Index across = block(place_.half_width);
  const Index down = block(place_.half_height);
  if (across == 1 && down == 1) return;
  MatrixF coarse = MatrixF::Zero(ink_.rows() / down + 3, ink_.cols() / across + 3);
  for (Index y = 0; y < ink_.rows(); ++y) {
    for (Index x = 0; x < ink_.cols(); ++x) coarse(1 + y / down, 1 + x / across) += ink_(y, x);
  }
  ink_ = coarse / coarse.maxCoeff();
  place_.x = (place_.x + 0.5F) / across + 0.5F;
  place_.y = (place_.y + 0.5F) / down + 0.5F;
  place_.half_width /= across;
  place_.lean /= across;
  place_.half_height /= down;
}

}  // namespace lnrsi

#include "background/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

// Costs are in deviations of the pixel's noise, so each is about a negative log-likelihood.
constexpr float kObjectCost = 4.5F;
constexpr float kOtherLightCost = 2;
/// For each unit by which the gain is above 1, or below that of the darkest shadow.
constexpr float kStrangeGainCost = 20;
/// For a change of colour, and of slope, that a gain does not explain. Both cost less in deep
/// shade, which is tinted by the sky and has a penumbra: they halve at a depth of kDeepShade.
constexpr float kTintCost = 0.6F;
constexpr float kRelitSlopeCost = 3;
constexpr float kDeepShade = 20;
constexpr float kSlopeCost = 1.5F;
constexpr float kSharedTextureWorth = 1.6F;
constexpr float kMostTextureWorth = 4;
constexpr float kLostTextureCost = 3;
constexpr float kHighestSlopeGain = 1.2F;
/// Neighbours' errors are far from independent, so no pixel may be very sure. Evidence for an
/// object grows slowly past the first of these, up to the second; that against it stops at the
/// third.
constexpr float kPlainEvidence = 1.2F;
constexpr float kMostEvidence = 30;
constexpr float kLeastEvidence = -1.5F;
constexpr float kSlowGrowth = 0.2F;
/// The cost of a boundary along the sharpest edge, and what is added where there is no edge.
constexpr float kEdgeBoundary = 2.5F;
constexpr float kSmoothBoundary = 30;
/// Larger frames take their slopes over more pixels.
constexpr double kSidePerSpan = 320;
constexpr Index kWidestSpan = 8;
constexpr float kStepsPerCost = 16;

LNRSI_VECTORISED void combine_curves(const float* weights, Index curves, const float* coefficients,
                                     Index stride, Index values, float ceiling, float* levels) {
  std::fill_n(levels, values, 0);
  for (Index k = 0; k < curves; ++k) {
    const float most = k + 1 == curves ? ceiling : std::numeric_limits<float>::max();
#pragma omp simd
    for (Index i = 0; i < values; ++i) {
      levels[i] = smaller(most, levels[i] + weights[k] * coefficients[k * stride + i]);
    }
  }
}

/// A row's channels, and the brightness around it. Grey is read as three equal channels.
struct RowView {
  const float* red;
  const float* green;
  const float* blue;
  const float* above;
  const float* here;  ///< It goes on for a span past either end.
  const float* below;
  Index span;  ///< How many pixels away the neighbours are.
};

LNRSI_VECTORISED void find_brightness(const float* levels, Index width, Index second, float* out) {
#pragma omp simd
  for (Index i = 0; i < width; ++i) {
    out[i] = (levels[i] + levels[second + i] + levels[2 * second + i]) * (1.0F / 3);
  }
}

/// The latest rows of a picture.
class RowRing {
 public:
  RowRing(ImageShape shape, int channels, Index span)
      : height_(shape.height),
        width_(shape.width),
        second_(channels == 3 ? width_ : 0),
        span_(span),
        rows_(2 * span + 1, (channels + 1) * width_ + 2 * span) {}

  [[nodiscard]] float* levels(Index y) { return &rows_(y % rows_.rows(), 0); }

  /// Call it once the row's levels are written.
  void finish(Index y) {
    float* const row = brightness(y);
    find_brightness(levels(y), width_, second_, row);
    std::fill_n(row - span_, span_, row[0]);
    std::fill_n(row + width_, span_, row[width_ - 1]);
  }

  [[nodiscard]] RowView view(Index y) {
    return {levels(y),
            levels(y) + second_,
            levels(y) + 2 * second_,
            brightness(y - span_),
            brightness(y),
            brightness(y + span_),
            span_};
  }

 private:
  float* brightness(Index y) {
    return levels(std::clamp<Index>(y, 0, height_ - 1)) + 2 * second_ + width_ + span_;
  }

  Index height_;
  Index width_;
  Index second_;
  Index span_;
  Plane rows_;
};

[[gnu::always_inline]] inline std::int16_t in_steps(float cost) {
  return static_cast<std::int16_t>(static_cast<int>(kStepsPerCost * cost));
}

[[gnu::always_inline]] inline float boundary_cost(float slope, float new_slope, float unit) {
  const float edge = unit * smaller(std::abs(slope), std::abs(new_slope));
  return kEdgeBoundary + kSmoothBoundary / (1 + edge * edge);
}

/// x is the frame and b its background.
LNRSI_VECTORISED void weigh_row(const RowView x, const RowView b, const Scene& scene, Index y,
                                LabelField& field) {
  const Index width = field.evidence.cols();
  const Index plane = field.evidence.size();
  const float* const whitening = scene.whitening.row(y).data();
  const float length = x.span;

  const float darkest = scene.darkest_shadow - 1;
  const float strange_gain = kStrangeGainCost / scene.tolerance;
  std::int16_t* const evidence = field.evidence.row(y).data();
  std::int16_t* const right = field.right.row(y).data();
  std::int16_t* const down = field.down.row(y).data();
#pragma omp simd
  for (Index i = 0; i < width; ++i) {
    // u is the whitened residual, and v the whitened background.
    const float* const w = whitening + i;
    const float red = x.red[i] - b.red[i];
    const float green = x.green[i] - b.green[i];
    const float blue = x.blue[i] - b.blue[i];
    const float u0 = w[0] * red;
    const float u1 = w[plane] * red + w[2 * plane] * green;
    const float u2 = w[3 * plane] * red + w[4 * plane] * green + w[5 * plane] * blue;
    const float v0 = w[0] * b.red[i];
    const float v1 = w[plane] * b.red[i] + w[2 * plane] * b.green[i];
    const float v2 = w[3 * plane] * b.red[i] + w[4 * plane] * b.green[i] + w[5 * plane] * b.blue[i];
    const float uu = u0 * u0 + u1 * u1 + u2 * u2;
    const float uv = u0 * v0 + u1 * v1 + u2 * v2;
    const float relight = uv / (v0 * v0 + v1 * v1 + v2 * v2 + 1);  // The gain less 1.
    const float distance = std::sqrt(uu);
    const float tint = std::sqrt(larger(0, uu - relight * uv));

    // The frame's slopes, and what is new in them. Of a pixel's two sides the calmer counts, so
    // that an outline is not held against the pixels beside it.
    const float unit = w[6 * plane];
    const float gain = smaller(1 + relight, kHighestSlopeGain);
    const float east = x.here[i + x.span] - x.here[i];
    const float west = x.here[i] - x.here[i - x.span];
    const float south = x.below[i] - x.here[i];
    const float north = x.here[i] - x.above[i];
    const float new_east = east - gain * (b.here[i + x.span] - b.here[i]);
    const float new_west = west - gain * (b.here[i] - b.here[i - x.span]);
    const float new_south = south - gain * (b.below[i] - b.here[i]);
    const float new_north = north - gain * (b.here[i] - b.above[i]);
    const float misfit = unit * (smaller(std::abs(new_east), std::abs(new_west)) +
                                 smaller(std::abs(new_south), std::abs(new_north)));
    const float shared = unit * (std::abs(east + west) - std::abs(new_east + new_west) +
                                 std::abs(south + north) - std::abs(new_south + new_north));

    const float unchanged = distance + kSlopeCost * misfit;
    const float relit =
        kOtherLightCost +
        strange_gain * larger(1, b.here[i] / kBrightLevel) *
            larger(0, larger(relight, darkest - relight)) +
        (kTintCost * tint + kRelitSlopeCost * misfit) * kDeepShade / (kDeepShade + distance - tint);
    const float texture =
        smaller(kMostTextureWorth, (shared > 0 ? kSharedTextureWorth : kLostTextureCost) * shared);
    const float lead = smaller(unchanged, relit) - texture - kObjectCost;
    const float tempered = smaller(lead, kPlainEvidence + kSlowGrowth * (lead - kPlainEvidence));
    evidence[i] = in_steps(larger(kLeastEvidence, smaller(tempered, kMostEvidence)));
    right[i] = in_steps(length * boundary_cost(east, new_east, unit));
    down[i] = in_steps(length * boundary_cost(south, new_south, unit));
  }
}

LNRSI_VECTORISED void drop_small_changes(const RowView x, const RowView b, Index width, float least,
                                         std::int16_t* evidence) {
#pragma omp simd
  for (Index i = 0; i < width; ++i) {
    const float change =
        larger(std::abs(x.red[i] - b.red[i]),
               larger(std::abs(x.green[i] - b.green[i]), std::abs(x.blue[i] - b.blue[i])));
    evidence[i] = change < least ? in_steps(kLeastEvidence) : evidence[i];
  }
}

}  // namespace

void weigh_evidence(const Window& window, const Scene& scene, Index time, LabelField& field,
                    Frame& background) {
  const Index height = window.shape().height;
  const Index width = window.shape().width;
  const Index values = window.channels() * width;
  const float white = background.deep_pixels.empty() ? UINT8_MAX : UINT16_MAX;
  const float ceiling = (white - window.scale.black) / window.scale.step;
  for (Costs* costs : {&field.evidence, &field.down, &field.right}) costs->resize(height, width);
  const Index span =
      std::clamp<Index>(std::lround(std::sqrt(height * width) / kSidePerSpan), 1, kWidestSpan);
  RowRing seen(window.shape(), window.channels(), span);
  RowRing bare(window.shape(), window.channels(), span);
  const auto load = [&](Index y) {
    window.read(time, y, 0, width, seen.levels(y), width);
    combine_curves(&scene.curves(time, 0), scene.curves.cols(), &scene.coefficients(y, 0),
                   height * values, values, ceiling, bare.levels(y));
    write_levels(bare.levels(y), width, window.scale, y, background);
    seen.finish(y);
    bare.finish(y);
  };
  for (Index y = 0; y < std::min(span, height); ++y) load(y);
  for (Index y = 0; y < height; ++y) {
    if (y + span < height) load(y + span);
    weigh_row(seen.view(y), bare.view(y), scene, y, field);
    if (scene.least_change == 0) continue;
    drop_small_changes(seen.view(y), bare.view(y), width, scene.least_change,
                       &field.evidence(y, 0));
  }
  fill_unseen(field.evidence, window.shifts[time], 0);  // The neighbours decide there.
}

}  // namespace lnrsi

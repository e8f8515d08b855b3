#include "background/window.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/lanes.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"
#include "linalg/quantile.hpp"

namespace lnrsi {
namespace {

constexpr Index kScaleSample = 8192;
/// This share of the values at either end may be stuck or stray.
constexpr double kStrayShare = 0.005;
/// An 8-bit camera's picture spans about this many levels, and flickers by this many.
constexpr float kUsualSpan = 200;
constexpr float kUsualFlicker = 2;
/// Smaller levels would magnify rounding and compression.
constexpr float kFinestStep = 0.5F;

template <typename Value>
LNRSI_VECTORISED void unpack_levels(const Value* values, Index count, int channels,
                                    LevelScale scale, float* levels, Index stride) {
  const float gain = 1 / scale.step;
  const auto level = [&](Value value) { return (value - scale.black) * gain; };
  if (channels == 1) {
#pragma omp simd
    for (Index i = 0; i < count; ++i) levels[i] = level(values[i]);
    return;
  }
  Index done = 0;
  if constexpr (sizeof(Value) == 1 &&
                std::endian::native == std::endian::little) {  // Left to itself, the compiler takes
                                                               // three times as long.
    using Bytes __attribute__((vector_size(16), aligned(1), may_alias)) = std::uint8_t;
    using Wide __attribute__((vector_size(32))) = std::uint8_t;
    using Words __attribute__((vector_size(32))) = int;
    for (; done + kLanes <= count; done += kLanes) {
      // Each half gets four pixels, and then each pixel a word.
      const Bytes low = *reinterpret_cast<const Bytes*>(values + 3 * done);
      const Bytes high = *reinterpret_cast<const Bytes*>(values + 3 * done + 8);
      const Wide both =
          __builtin_shufflevector(low, high, 0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11, 20,
                                  21, 22, 22, 23, 24, 25, 25, 26, 27, 28, 28, 29, 30, 31, 31);
      const auto words = reinterpret_cast<Words>(both);
#pragma GCC unroll 3
      for (int c = 0; c < 3; ++c) {
        *as_lanes(levels + c * stride + done) =
            (__builtin_convertvector(words >> (8 * c) & 255, Lanes) - scale.black) * gain;
      }
    }
  }
#pragma omp simd
  for (Index i = done; i < count; ++i) {
    levels[i] = level(values[3 * i]);
    levels[stride + i] = level(values[3 * i + 1]);
    levels[2 * stride + i] = level(values[3 * i + 2]);
  }
}

template <typename Value>
LNRSI_VECTORISED void pack_levels(const float* levels, Index stride, Index count, int channels,
                                  LevelScale scale, Value* values) {
  const float offset = scale.black + 0.5F;  // So that truncating rounds.
  const auto value = [&](float level) {
    constexpr int kHighest = std::numeric_limits<Value>::max();
    const auto whole = static_cast<int>(offset + scale.step * level);
    return static_cast<Value>(whole < 0 ? 0 : (whole < kHighest ? whole : kHighest));
  };
  if (channels == 1) {
#pragma omp simd
    for (Index i = 0; i < count; ++i) values[i] = value(levels[i]);
    return;
  }
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    values[3 * i] = value(levels[i]);
    values[3 * i + 1] = value(levels[stride + i]);
    values[3 * i + 2] = value(levels[2 * stride + i]);
  }
}

}  // namespace

void read_levels(const Frame& frame, LevelScale scale, Index y, Index left, Index count,
                 float* levels, Index stride) {
  const auto [height, width] = frame.shape;
  const Index row = std::clamp<Index>(y, 0, height - 1);
  const Index first = std::clamp<Index>(left, 0, width - 1);
  const Index inside = std::clamp<Index>(left + count, first + 1, width) - first;
  const Index before = std::clamp<Index>(first - left, 0, count - inside);
  const Index start = (row * width + first) * frame.channels;
  with_values(frame, [&](const auto& values) {
    unpack_levels(&values[start], inside, frame.channels, scale, levels + before, stride);
  });
  for (int c = 0; inside < count && c < frame.channels; ++c, levels += stride) {
    std::fill_n(levels, before, levels[before]);
    std::fill(levels + before + inside, levels + count, levels[before + inside - 1]);
  }
}

void write_levels(const float* levels, Index stride, LevelScale scale, Index y, Frame& frame) {
  const Index width = frame.shape.width;
  const Index start = y * width * frame.channels;
  with_values(frame, [&](auto& values) {
    pack_levels(levels, stride, width, frame.channels, scale, &values[start]);
  });
}

LevelScale find_level_scale(const std::deque<Frame>& frames) {
  const Index size = frames[0].shape.height * frames[0].shape.width * frames[0].channels;
  Random random(0);
  std::vector<float> values;
  std::vector<float> changes;
  for (Index draw = 0; draw < kScaleSample; ++draw) {
    const Index time = random.below(std::ssize(frames) - 1);
    const auto pick = [place = random.below(size)](const auto& all) -> float { return all[place]; };
    values.push_back(with_values(frames[time], pick));
    const float change = std::abs(with_values(frames[time + 1], pick) - values.back());
    if (change > 0) changes.push_back(change);
  }
  const float high = quantile_in_place(values, 1 - kStrayShare);
  if (frames[0].deep_pixels.empty()) {
    const float step = std::clamp(high / kUsualSpan, kFinestStep, 1.0F);
    return {0, step, 1 / step};
  }
  // Values that are far from zero for their spread stand on a pedestal, which is not light.
  const float low = quantile_in_place(values, kStrayShare);
  const float black = std::max(0.0F, low - (high - low));
  const float coarse = std::max(kFinestStep, (high - black) / kUsualSpan);
  const float noise = changes.empty() ? coarse : median_of(std::move(changes)) / kUsualFlicker;
  const float step = std::min(coarse, noise);
  return {black, step, coarse / step};
}

}  // namespace lnrsi

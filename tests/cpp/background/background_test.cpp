#include "lnrsi/background.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "background/smoothing.hpp"
#include "base/random.hpp"

namespace lnrsi {
namespace {

constexpr ImageShape kSmallFrame{21, 35};

using Painter = std::function<double(int time, int x, int y, int channel)>;

Frame painted(const Painter& paint, int time, int channels) {
  Frame frame{kSmallFrame, channels, {}};
  for (int i = 0; i < kSmallFrame.height * kSmallFrame.width * channels; ++i) {
    const int pixel = i / channels;
    const double level =
        paint(time, pixel % kSmallFrame.width, pixel / kSmallFrame.width, i % channels);
    frame.pixels.push_back(static_cast<std::uint8_t>(std::lround(std::min(255.0, level))));
  }
  return frame;
}

struct Separated {
  std::vector<Separation> frames;
  Summary summary;
};

Separated separated(const Painter& paint, int count, int channels,
                    const BackgroundOptions& options = {}) {
  Separated result;
  int time = 0;
  result.summary = subtract_background(
      [&]() -> std::optional<Frame> {
        if (time == count) return std::nullopt;
        return painted(paint, time++, channels);
      },
      [&](const Separation& parts) { result.frames.push_back(parts); }, options);
  return result;
}

double wall(int /*time*/, int x, int y, int channel) { return 90 + 2 * x + y - 10 * channel; }
bool in_box(int time, int x, int y) { return y >= 8 && y < 14 && (x + time) % 35 < 5; }
double box_mask(int time, int x, int y, int /*channel*/) { return in_box(time, x, y) ? 255 : 0; }

Painter box_before(const Painter& scene) {
  return [=](int t, int x, int y, int c) { return in_box(t, x, y) ? 10 : scene(t, x, y, c); };
}

int largest_gap(const Frame& a, const Frame& b) {
  int gap = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i)
    gap = std::max(gap, std::abs(a.pixels[i] - b.pixels[i]));
  return gap;
}

TEST(Background, FindsABoxAndWhatIsBehindItAsTheLightChanges) {
  // It brightens until a part of the wall is saturated.
  const Painter dawn = [](int t, int x, int y, int c) {
    return (0.6 + 0.01 * t) * wall(t, x, y, c);
  };
  for (const int channels : {1, 3}) {
    const auto [frames, summary] =
        separated(box_before(dawn), 95, channels, {.window = 40, .clean_masks = false});
    ASSERT_EQ(frames.size(), 95);
    for (int t = 0; t < 95; ++t) {
      EXPECT_EQ(frames[t].index, t);
      EXPECT_EQ(largest_gap(frames[t].mask, painted(box_mask, t, 1)), 0) << t;
      EXPECT_LE(largest_gap(frames[t].background, painted(dawn, t, channels)), 8) << t;
      const Painter black = [](int, int, int, int) { return 0; };
      EXPECT_EQ(largest_gap(frames[t].foreground, painted(box_before(black), t, channels)), 0);
    }
    EXPECT_TRUE(summary.warnings.empty());
  }
}

TEST(Background, FindsABoxOnBlack) {
  const auto frames = separated(box_mask, 30, 1, {.clean_masks = false}).frames;
  for (int t = 0; t < 30; ++t) EXPECT_EQ(largest_gap(frames[t].mask, painted(box_mask, t, 1)), 0);
}

TEST(Background, ABlinkingLampAndAStillSceneAreBackground) {
  const Painter lamp = [](int t, int x, int y, int c) {
    return x < 5 && y < 5 && t % 5 < 2 ? 250 : wall(t, x, y, c);
  };
  for (const Painter& scene :
       {Painter(wall), lamp, Painter([](int, int, int, int) { return 0; })}) {
    const Summary summary = separated(scene, 64, 3).summary;
    EXPECT_EQ(summary.notes, std::vector<std::string>{"nothing moves: every mask is empty"});
  }
}

TEST(Background, ThreadsDoNotMatter) {
  const auto one = separated(box_before(wall), 20, 3, {.execution = {.threads = 1}}).frames;
  const auto seven = separated(box_before(wall), 20, 3, {.execution = {.threads = 7}}).frames;
  for (int t = 0; t < 20; ++t) {
    EXPECT_EQ(one[t].background.pixels, seven[t].background.pixels);
    EXPECT_EQ(one[t].mask.pixels, seven[t].mask.pixels);
  }
}

TEST(Background, EndsOfTheRangesWork) {
  EXPECT_EQ(separated(wall, 2, 1).summary.warnings.size(), 1);
  EXPECT_EQ(separated(wall, 5, 1, {.window = 2, .threshold = 1}).summary.notes.size(), 1);
  EXPECT_EQ(separated(box_before(wall), 20, 1, {.threshold = 254}).summary.notes.size(), 1);
}

TEST(Background, RefusesBadInput) {
  EXPECT_THROW(separated(wall, 1, 1), InputError);
  EXPECT_THROW(separated(wall, 9, 2), InputError);
  EXPECT_THROW(separated(wall, 9, 1, {.window = 1}), InputError);
  EXPECT_THROW(separated(wall, 9, 1, {.threshold = 0}), InputError);
  EXPECT_THROW(separated(wall, 9, 1, {.execution = {.memory = 1000}}), InputError);
  Index width = 1;
  const FrameSource growing = [&] {
    ++width;
    return Frame{{1, width}, 1, std::vector<std::uint8_t>(width)};
  };
  EXPECT_THROW(subtract_background(growing, [](const Separation&) {}), InputError);
}

TEST(Background, WhatStopsStaysForegroundForAWindowAndThenJoinsTheScene) {
  const Painter parked = [](int t, int x, int y, int c) {
    return t >= 25 && in_box(20, x, y) ? 10 : wall(t, x, y, c);
  };
  const auto frames = separated(parked, 100, 3, {.window = 20}).frames;
  for (int t = 0; t < 45; ++t) {
    EXPECT_EQ(frames[t].mask.pixels[10 * 35 + 17], t < 25 ? 0 : 255) << t;
    EXPECT_LE(largest_gap(frames[t].background, painted(wall, t, 3)), 2) << t;
  }
  EXPECT_LE(largest_gap(frames[99].background, painted(parked, 99, 3)), 2);
}

TEST(Background, TheThresholdIsTheLeastChangeThatCounts) {
  const Painter faint = [](int t, int x, int y, int) { return in_box(t, x, y) ? 206 : 200; };
  const auto area = [&](const Painter& paint, std::optional<double> threshold) {
    return std::ranges::count(
        separated(paint, 30, 1, {.threshold = threshold}).frames[20].mask.pixels, 255);
  };
  EXPECT_EQ(area(faint, {}), 0);
  EXPECT_EQ(area(faint, 2), 30);
  EXPECT_EQ(area(box_before(wall), 100), 30);
  EXPECT_EQ(area(box_before(wall), 140), 0);
}

TEST(Background, FramesOfOneRowOrColumnOrPixelWork) {
  for (const ImageShape shape : {ImageShape{1, 1}, ImageShape{1, 700}, ImageShape{700, 1}}) {
    const Frame still{shape, 3, std::vector<std::uint8_t>(3 * shape.height * shape.width, 99)};
    int left = 12;
    subtract_background([&] { return left-- > 0 ? std::optional(still) : std::nullopt; },
                        [&](const Separation& parts) {
                          EXPECT_EQ(parts.background.pixels, still.pixels);
                          EXPECT_EQ(std::ranges::count(parts.mask.pixels, 255), 0);
                        });
  }
}

// Belief propagation is exact on a chain, so it must find the labelling that trying them all does.
TEST(FieldSolver, FindsTheCheapestLabellingOfARowOrAColumn) {
  constexpr int kPixels = 11;
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    Costs evidence(1, kPixels);
    Costs links(1, kPixels);
    for (int i = 0; i < kPixels; ++i) {
      evidence(i) = static_cast<std::int16_t>(random.below(2000) - 1000);
      links(i) = static_cast<std::int16_t>(random.below(800));
    }
    const auto cost = [&](const auto& is_foreground) {
      int sum = 0;
      for (int i = 0; i < kPixels; ++i) {
        sum -= is_foreground(i) ? evidence(i) : 0;
        sum += i > 0 && is_foreground(i) != is_foreground(i - 1) ? links(i - 1) : 0;
      }
      return sum;
    };
    int least = 0;
    for (unsigned bits = 0; bits < 1U << unsigned{kPixels}; ++bits) {
      least = std::min(least, cost([&](unsigned i) { return (bits >> i & 1U) != 0; }));
    }
    for (const LabelField& field :
         {LabelField{evidence, links, links},
          LabelField{evidence.transpose(), links.transpose(), links.transpose()}}) {
      const Costs beliefs = FieldSolver().beliefs(field);
      EXPECT_EQ(cost([&](int i) { return beliefs(i) > 0; }), least);
    }
  }
}

}  // namespace
}  // namespace lnrsi

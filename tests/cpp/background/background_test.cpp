#include "lnrsi/background.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "background/masks.hpp"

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

TEST(Masks, SpecksGoAndHolesFill) {
  const auto ring = [](int inner) {
    return [=](int, int x, int y, int) {
      const int distance = std::abs(x - 12) + std::abs(y - 10);
      return distance >= inner && distance <= 8 ? 255 : 0;
    };
  };
  Frame hollow = painted(ring(5), 0, 1);
  Frame solid = painted(ring(0), 0, 1);
  hollow.pixels[3 * 35 + 30] = 255;
  clean_mask(hollow);
  clean_mask(solid);
  EXPECT_EQ(hollow.pixels, solid.pixels);
  EXPECT_EQ(hollow.pixels[10 * 35 + 12], 255);
  EXPECT_EQ(hollow.pixels[3 * 35 + 30], 0);
}

}  // namespace
}  // namespace lnrsi

#include "media/media.hpp"

#include <cmath>
#include <fstream>

#include <gtest/gtest.h>
#include <unistd.h>

#include "base/job.hpp"

namespace lnrsi::media {
namespace {

namespace fs = std::filesystem;

/// A smooth texture that has slid right by `shift` pixels.
Frame sliding_texture(double shift, ImageShape shape = {64, 96}) {
  Frame frame{shape, 1, {}};
  for (Index y = 0; y < shape.height; ++y) {
    for (Index column = 0; column < shape.width; ++column) {
      const double x = column - shift;
      const double value = std::sin(0.5 * x + 2 * std::sin(0.13 * y)) * std::sin(0.45 * y) +
                           std::sin(0.11 * x) * std::cos(0.09 * y);
      frame.pixels.push_back(static_cast<std::uint8_t>(128 + 60 * value));
    }
  }
  return frame;
}

FrameSource sliding_frames(int count, double step) {
  return [=, next = 0]() mutable -> std::optional<Frame> {
    if (next == count) return std::nullopt;
    return sliding_texture(step * next++);
  };
}

int count_frames(const Video& video) {
  int count = 0;
  while (video.frames()) ++count;
  return count;
}

class Media : public ::testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(folder);
    ::testing::internal::CaptureStderr();
  }
  void TearDown() override {
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
    fs::remove_all(folder);
  }
  fs::path saved(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  fs::path folder = fs::temp_directory_path() / ("lnrsi-media-" + std::to_string(getpid()));
};

TEST_F(Media, SixteenBitsAreKeptAndAHotPixelDoesNotDarkenTheEight) {
  Frame deep{{40, 50}, 3};
  for (int i = 0; i < 40 * 50 * 3; ++i) deep.deep_pixels.push_back(i % 3 * 51);
  deep.deep_pixels[0] = 65535;
  const Frame read = *open_frames({saved("deep.png", encode_png(deep))}).frames();
  EXPECT_EQ(read.deep_pixels, deep.deep_pixels);
  EXPECT_EQ(read.pixels[1], 64);  // White is twice 102.
}

TEST_F(Media, PngKeepsColoursInOrder) {
  const Frame frame{{1, 2}, 3, {255, 0, 0, 0, 0, 100}};
  const fs::path file = saved("colour.png", encode_png(frame));
  EXPECT_EQ(open_frames({file}).frames()->pixels, frame.pixels);
}

TEST_F(Media, DeepImagesKeepTheirRange) {
  const fs::path file = saved("deep.pgm", "P2 2 1 65535\n1000 3000\n");
  EXPECT_EQ(std::get<1>(open_image(file)()->samples)[1], 3000);
  const Frame frame = *open_frames({file}).frames();
  EXPECT_NEAR(frame.pixels[0], 42.5, 1);
  EXPECT_NEAR(frame.pixels[1], 127.5, 1);
}

TEST_F(Media, BadImagesAreRefused) {
  const std::string whole = encode_png(sliding_texture(0));
  for (const fs::path& file :
       {saved("cut.png", whole.substr(0, whole.size() / 2)), saved("empty.png", ""),
        saved("text.png", "no picture"), folder / "absent.png", folder}) {
    EXPECT_THROW(open_image(file)(), InputError) << file;
  }
  const fs::path smaller = saved("b.png", encode_png(sliding_texture(0, {8, 8})));
  EXPECT_THROW(count_frames(open_frames({saved("a.png", whole), smaller})), InputError);
}

TEST_F(Media, AnImageTooLargeForMemoryIsRefusedBeforeDecoding) {
  const auto refusal = [](const fs::path& file) -> std::string {
    try {
      return open_image(file)(), "";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  const Job job({.memory = 1U << 20U});
  const Frame blank{{1000, 900}, 1, std::vector<std::uint8_t>(900'000)};
  EXPECT_NE(refusal(saved("blank.png", encode_png(blank))).find("1000x900"), std::string::npos);
  EXPECT_NE(refusal(saved("vast.pgm", "P5 60000 60000 255\n")).find("too large"),
            std::string::npos);
}

TEST_F(Media, VideosRoundTripAndCutOnesAreRefused) {
  for (const char* name : {"clip.avi", "clip.mp4", "a:clip.mkv"}) {
    const fs::path file = folder / name;
    write_video(file, sliding_frames(30, 1), 10);
    EXPECT_EQ(open_video(file).frames_per_second, 10);
    EXPECT_EQ(count_frames(open_video(file)), 30);
    fs::resize_file(file, fs::file_size(file) * 3 / 4);
    EXPECT_THROW(count_frames(open_video(file)), InputError) << name;
  }
  EXPECT_THROW((void)open_video(saved("text.mp4", "no video")), InputError);
  EXPECT_THROW(write_video(folder / "clip.doc", sliding_frames(2, 1), 10), InputError);
}

TEST_F(Media, TracksFollowTheTextureAndAreReplaced) {
  const Matrix tracks = track_corners(sliding_frames(24, 1.5), {.corners = 40});
  ASSERT_EQ(tracks.cols(), 48);
  const Eigen::ArrayXXd steps = tracks.rightCols(46) - tracks.leftCols(46);
  for (Index i = 0; i < steps.size(); ++i) {
    if (std::isnan(steps(i))) continue;
    EXPECT_NEAR(steps(i), i / steps.rows() % 2 == 0 ? 1.5 : 0, 0.15);
  }
  EXPECT_GT(tracks.col(0).array().isNaN().count(), 3);
  EXPECT_GT(tracks.col(46).array().isFinite().count(), 25);
}

TEST_F(Media, TrackingNeedsTwoFramesAndTexture) {
  EXPECT_THROW((void)track_corners(sliding_frames(1, 0)), InputError);
  const fs::path blank = saved("blank.png", encode_png({{4, 4}, 1, std::vector<std::uint8_t>(16)}));
  EXPECT_THROW((void)track_corners(open_frames({blank, blank}).frames), InputError);
}

TEST_F(Media, TracksAreDrawnInTheirMotionsColours) {
  const Matrix tracks{{10, 10}, {30, 10}, {50, 10}};
  const Frame drawn = *draw_tracks(sliding_frames(1, 0), tracks, {0, 1, 0})();
  const auto red = [&](Index x) { return drawn.pixels[3 * (10 * 96 + x)]; };
  EXPECT_EQ(red(10), red(50));
  EXPECT_NE(red(10), red(30));
}

}  // namespace
}  // namespace lnrsi::media

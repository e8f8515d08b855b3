#include "report/report.hpp"

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "hard_inputs.hpp"
#include "report/overview.hpp"

namespace lnrsi::report {
namespace {

constexpr std::size_t kLargestPage = 5'000'000;

TEST(Report, PixelsAreStandardBase64) {
  const auto encode = [](const std::string& bytes) {
    return encode_pixels({.pixels = {bytes.begin(), bytes.end()}});
  };
  EXPECT_EQ(encode("foob"), "Zm9vYg==");
  EXPECT_EQ(encode("fooba"), "Zm9vYmE=");
  EXPECT_EQ(encode("foobar\xff\xfe\xfd"), "Zm9vYmFy//79");
}

TEST(Report, ThumbnailsAreStretchedAndShowMissingPixelsBlack) {
  const Matrix image{{-2, 0, NAN, 2}};
  EXPECT_EQ(thumbnail(image, 0, {2, 2}).pixels, (std::vector<std::uint8_t>{0, 127, 0, 255}));
}

TEST(Report, TheAffinityIsSortedByGroupAndLeaksAreMeasured) {
  const MatrixF affinity{{0, 1, 3, 0}, {1, 0, 0, 3}, {3, 0, 0, 0}, {0, 3, 0, 0}};
  const Overview overview =
      make_overview({.labels = {0, 1, 0, 1}, .k = 2, .affinity = affinity.sparseView()});
  EXPECT_DOUBLE_EQ(overview.leak, 1.0 / 7);
  EXPECT_EQ(overview.affinity.pixels[1], 0);
  EXPECT_EQ(overview.affinity.pixels[3], 255);
  EXPECT_EQ(overview.groups[1].typical, std::vector<Index>{3});
  EXPECT_EQ(overview.groups[1].doubtful, std::vector<Index>{1});
}

TEST(Report, AMillionImagesInManyGroupsMakeASmallPage) {
  constexpr int kCount = 1'000'000;
  Grouping grouping{.labels = testing::block_labels(1000, kCount / 1000),
                    .k = 1000,
                    .affinity = Graph(kCount, kCount),
                    .embedding = MatrixF::Ones(kCount, 2)};
  const NamedLabels truth{grouping.labels};
  // With a row stride of 0, one image serves for all.
  const VectorF image = VectorF::LinSpaced(60 * 60, 0, 1);
  const Subject subject{.images = {image.data(), kCount, image.size(), 0, 1},
                        .image_shape = ImageShape{60, 60},
                        .truth = &truth};
  EXPECT_LT(grouping_page({}, grouping, subject).size(), kLargestPage);
}

TEST(Report, ALongVideoKeepsFewFramesEvenlySpaced) {
  const auto blank = [](int channels) {
    return Frame{{200, 300}, channels, std::vector<std::uint8_t>(200 * 300 * channels)};
  };
  Separation frame{0, blank(3), blank(3), blank(1)};
  FrameSampler sampler;
  for (; frame.index < 80; ++frame.index) sampler.add(frame);
  ASSERT_EQ(sampler.kept().size(), 10);
  EXPECT_EQ(sampler.kept().back().index, 72);
  EXPECT_LT(background_page({}, sampler).size(), kLargestPage);
}

}  // namespace
}  // namespace lnrsi::report

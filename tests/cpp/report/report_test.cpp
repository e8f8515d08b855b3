#include "report/report.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "hard_inputs.hpp"
#include "linalg/sparse.hpp"
#include "report/overview.hpp"

namespace lnrsi::report {
namespace {

constexpr std::size_t kLargestPage = 5'000'000;

TEST(Report, PixelsAreStandardBase64) {
  const auto encode = [](const std::string& bytes) {
    return base64(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  };
  EXPECT_EQ(encode("foob"), "Zm9vYg==");
  EXPECT_EQ(encode("fooba"), "Zm9vYmE=");
  EXPECT_EQ(encode("foobar\xff\xfe\xfd"), "Zm9vYmFy//79");
}

TEST(Report, ThumbnailsAreStretchedAndShowMissingPixelsBlack) {
  const Matrix image{{-2, 0, NAN, 2}};
  EXPECT_EQ(thumbnail(image, 0, {2, 2}).pixels, (std::vector<std::uint8_t>{0, 127, 0, 255}));
}

TEST(Report, TheAffinityIsSortedByLabel) {
  const MatrixF affinity{{0, 1, 3, 0}, {1, 0, 0, 3}, {3, 0, 0, 0}, {0, 3, 0, 0}};
  const Frame picture =
      affinity_picture({.labels = {5, INT_MAX, 5, INT_MAX}, .affinity = affinity.sparseView()});
  EXPECT_EQ(picture.pixels[1], 0);
  EXPECT_EQ(picture.pixels[3], 255);
}

TEST(Report, ExamplesGoByConfidenceAndThenByOutlierScore) {
  const Labels labels{7, INT_MAX, INT_MAX, kRejected, INT_MAX, INT_MAX, kNoData};
  Grouping grouping{.outlier_scores = VectorF{{0, 2, 1, 9, 0, 3, 0}},
                    .confidence = VectorF{{1, 1, 1, 0, 0.25, 0.75, 0}}};
  const auto groups = describe_groups(labels, grouping, 10);
  ASSERT_EQ(groups.size(), 3);
  EXPECT_EQ(groups[0].label, INT_MAX);
  EXPECT_EQ(groups[0].confidence, 0.75);
  EXPECT_EQ(groups[0].typical, (std::vector<Index>{2, 1}));
  EXPECT_EQ(groups[0].doubtful, (std::vector<Index>{4, 5}));
  EXPECT_EQ(groups[2].size, 1);
  grouping.confidence.resize(0);
  EXPECT_EQ(describe_groups(labels, grouping, 10)[0].typical, (std::vector<Index>{4, 2}));
}

TEST(Report, LeavesAreTheLargestGroupsOfTheFinestLevel) {
  const std::vector<Labels> levels{{8, 8, 8, 3, 3, kRejected}, {2, 2, 0, 1, 1, kRejected}};
  const Leaves leaves = leaves_of(levels, 2);
  EXPECT_EQ(leaves.labels, (std::vector<Labels>{{3, 8}, {1, 2}}));
  EXPECT_EQ(leaves.of_point, (Labels{1, 1, 2, 0, 0, kRejected}));
}

TEST(Report, ASampleOfTracksKeepsASmallGroup) {
  Labels labels(100'000, 0);
  std::fill_n(labels.begin(), 20, 1);
  const std::vector<Index> sample = sample_of_groups(labels, 1500);
  EXPECT_EQ(sample.size(), 1500);
  EXPECT_GT(std::ranges::count_if(sample, [](Index i) { return i < 20; }), 10);
}

/// 2,000 groups of 200 points that are linked in pairs, with three levels.
class LargeReport : public ::testing::Test {
 protected:
  static constexpr int kCount = 400'000;

  const std::vector<Labels> levels{testing::block_labels(10, kCount / 10),
                                   testing::block_labels(2000, kCount / 2000),
                                   testing::block_labels(20'000, kCount / 20'000)};
  const Grouping grouping{
      .labels = levels[1],
      .affinity = assemble_graph(kCount, kCount, [](int i, auto emit) { emit(kCount - 1 - i, 1); }),
      .confidence = VectorF::LinSpaced(kCount, 0, 1)};
  const std::string awkward = std::string(300, '<');
  const NamedLabels truth{levels[1], std::vector(2000, awkward)};
  const VectorF values = VectorF::LinSpaced(3 * kCount, 0, 1);
};

TEST_F(LargeReport, ColourImagesWithLongNamesStayUnderTheLimit) {
  const std::vector names(kCount, awkward);
  const Subject subject{.points = {values.data(), kCount, 60 * 60 * 3, 1, 1},
                        .image_shape = ImageShape{60, 60},
                        .names = names,
                        .truth = &truth,
                        .levels = levels};
  EXPECT_LT(grouping_page({.known_words = truth.names}, grouping, subject).size(), kLargestPage);
}

TEST_F(LargeReport, PixelsStayUnderTheLimit) {
  const Subject subject{.points = {values.data(), kCount, 3, 3, 1},
                        .columns = {std::vector(3, awkward)},
                        .pixel_grid = ImageShape{500, 800},
                        .truth = &truth,
                        .levels = levels};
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

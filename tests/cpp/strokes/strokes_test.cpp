#include "lnrsi/strokes.hpp"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace lnrsi {
namespace {

constexpr int kShapes = 4;
constexpr int kCopies = 8;

/// A ring, a cross, a T or an L, each drawn several times with its own place, size and slant.
MatrixF drawn_shapes(ImageShape shape, std::uint64_t seed) {
  Random random(seed);
  MatrixF images(kShapes * kCopies, shape.height * shape.width);
  for (Index i = 0; i < images.rows(); ++i) {
    const double size = std::min(shape.height, shape.width) * (0.22 + 0.1 * random.uniform());
    const double centre_x = shape.width * (0.45 + 0.1 * random.uniform());
    const double slant = 0.6 * (random.uniform() - 0.5);
    for (Index pixel = 0; pixel < images.cols(); ++pixel) {
      const Index line = pixel / shape.width;
      const double v = (line - 0.5 * shape.height) / size;
      const double u = (pixel % shape.width - centre_x) / size + slant * v;
      const auto upright = [&](double at) {
        return std::hypot(u - at, v - std::clamp(v, -1.0, 1.0));
      };
      const auto level = [&](double at) {
        return std::hypot(v - at, u - std::clamp(u, -1.0, 1.0));
      };
      const double distances[kShapes] = {
          std::abs(std::hypot(u, v) - 1), std::min(upright(0), level(0)),
          std::min(upright(0), level(-1)), std::min(upright(-1), level(1))};
      images(i, pixel) = std::clamp(2 - 8 * distances[i / kCopies], 0.0, 1.0);
    }
  }
  return images;
}

TEST(Strokes, ShapesMatchAcrossPlaceSizeSlantAndResolution) {
  const ImageShape small{20, 20};
  const MatrixF known = drawn_shapes(small, 1);
  StrokeModel model = fit_strokes(known, small);
  const MatrixF features = stroke_features(model, known);
  for (const ImageShape shape : {small, ImageShape{16, 30}, ImageShape{130, 100}}) {
    model.shape = shape;
    const MatrixF queries = stroke_features(model, drawn_shapes(shape, 2));
    for (Index i = 0; i < queries.rows(); ++i) {
      Index nearest = 0;
      (features.rowwise() - queries.row(i)).rowwise().squaredNorm().minCoeff(&nearest);
      EXPECT_EQ(nearest / kCopies, i / kCopies) << shape.height;
    }
  }
}

TEST(Strokes, UnitPolarityBatchAndThreadsDoNotMatter) {
  const MatrixF images = drawn_shapes({20, 20}, 3).replicate(5, 1);
  const StrokeModel model = fit_strokes(images, {20, 20}, {.execution = {.threads = 1}});
  EXPECT_TRUE(fit_strokes(images, {20, 20}, {.execution = {.threads = 7}}).projection ==
              model.projection);
  const MatrixF features = stroke_features(model, images);
  for (const double unit : {255.0, -1.0, 1e-200, -1e200}) {
    const Matrix changed = unit * (images.cast<double>().array() - 3);
    EXPECT_LT((stroke_features(model, changed) - features).norm(), 1e-3 * features.norm());
  }
  EXPECT_LT((stroke_features(model, images.row(70)) - features.row(70)).norm(), 1e-4);
}

TEST(Strokes, BlankAndLoneImagesGiveFiniteFeatures) {
  MatrixF images = drawn_shapes({20, 20}, 4);
  images.row(0).setZero();
  images.row(1).setConstant(255);
  const MatrixF features = stroke_features(fit_strokes(images, {20, 20}), images);
  EXPECT_TRUE(features.rowwise().norm().isOnes(1e-5F));
  EXPECT_LT((features.row(0) - features.row(1)).norm(), 1e-5);
  const MatrixF lone = images.row(2);
  EXPECT_TRUE(stroke_features(fit_strokes(lone, {20, 20}), lone) == MatrixF::Zero(1, 1));
}

TEST(Strokes, RefusesWrongShapesAndDamagedModels) {
  const MatrixF images = drawn_shapes({20, 20}, 5);
  EXPECT_THROW((void)fit_strokes(images, {20, 21}), InputError);
  EXPECT_THROW((void)fit_strokes(images, {-1, -400}), InputError);
  EXPECT_THROW((void)fit_strokes(images, {20, 20}, {.features = 0}), InputError);
  StrokeModel model = fit_strokes(images, {20, 20}, {.features = 3});
  EXPECT_EQ(model.projection.cols(), 3);
  model.mean.resize(1, 2);
  EXPECT_THROW((void)stroke_features(model, images), InputError);
}

}  // namespace
}  // namespace lnrsi

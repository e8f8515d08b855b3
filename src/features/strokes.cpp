#include "lnrsi/strokes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/brightness.hpp"
#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "features/stroke_descriptor.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

/// Images that the projection is learned on.
constexpr Index kStrokeSample = 8192;
/// Canvas positions are counted in floats and ints.
constexpr Index kLongestImageSide = 32768;
/// 0 keeps the principal components' variances, and 1 would make them equal.
constexpr double kStrokeWhitening = 0.4;
/// Directions with less variance than this hold only rounding error.
constexpr double kLeastStrokeVariance = 1e-7;

void check_image_shape(ImageShape shape) {
  if (std::min(shape.height, shape.width) < 1 ||
      std::max(shape.height, shape.width) > kLongestImageSide) {
    throw InputError(text("the image shape is ", shape.height, "x", shape.width,
                          ", but stroke features need sides from 1 to ", kLongestImageSide));
  }
}

void check_images(const Points& images, ImageShape shape) {
  check_image_shape(shape);
  check_pixels(shape, images.cols());
}

MatrixF describe_images(const Points& images, ImageShape shape) {
  MatrixF descriptors(images.rows(), kDescriptorLength);
  Glyph glyph(shape);
  Canvas canvas;
  for (Index i = 0; i < images.rows(); ++i) {
    Matrix pixels = images.middle_rows(i, 1).copy<double>();
    const Index count = shape.height * shape.width;
    for (Index j = 0; pixels.size() > count && j < count; ++j)
      pixels(j) = brightness(&pixels(3 * j));
    glyph.draw(pixels.data(), canvas);
    describe_strokes(canvas, &descriptors(i, 0));
  }
  return descriptors;
}

MatrixF describe_sample(const Points& images, ImageShape shape, std::uint64_t seed) {
  const std::vector<Index> chosen = Random(seed).sample(images.rows(), kStrokeSample);
  MatrixF descriptors(std::ssize(chosen), kDescriptorLength);
  parallel_each(descriptors.rows(), kRowTile, [&](Index i) {
    descriptors.row(i) = describe_images(images.middle_rows(chosen[i], 1), shape);
  });
  return descriptors;
}

}  // namespace

StrokeModel fit_strokes(const Points& images, ImageShape shape, const StrokeOptions& options) {
  const Job job(options.execution);
  check_points(images, Missing::refused);
  check_images(images, shape);
  if (options.features < 1) {
    throw InputError(text("features is ", options.features, ", but must be 1 or more"));
  }
  MatrixF sample = describe_sample(images, shape, options.seed);
  const Matrix mean = sample.cast<double>().colwise().mean();
  sample.rowwise() -= mean.row(0).cast<float>();
  const EigenPairs<double> principal = symmetric_eigen<double>(
      transposed_times(sample, sample).cast<double>() / static_cast<double>(sample.rows()),
      std::min(options.features, kDescriptorLength));
  const Index kept = (principal.values.array() > kLeastStrokeVariance).count();
  if (kept == 0) return {shape, mean, Matrix::Zero(kDescriptorLength, 1)};
  const Vector scales = principal.values.head(kept).array().pow(-kStrokeWhitening / 2);
  return {shape, mean, principal.vectors.topRows(kept).transpose() * scales.asDiagonal()};
}

void check_stroke_model(const StrokeModel& model) {
  check_image_shape(model.shape);
  if (model.mean.rows() != 1 || model.mean.cols() != kDescriptorLength || !model.mean.allFinite()) {
    throw InputError(text("the stroke mean must be 1 x ", kDescriptorLength, " and finite"));
  }
  if (model.projection.rows() != kDescriptorLength || model.projection.cols() < 1 ||
      !model.projection.allFinite()) {
    throw InputError(text("the stroke projection must have ", kDescriptorLength,
                          " rows and at least one column, and be finite"));
  }
}

MatrixF stroke_features(const StrokeModel& model, const Points& images,
                        const Execution& execution) {
  const Job job(execution);
  check_stroke_model(model);
  check_points(images, Missing::refused);
  check_images(images, model.shape);
  require_memory(static_cast<double>(sizeof(float)) * images.rows() * model.projection.cols(),
                 "the stroke features");
  const MatrixF mean = model.mean.cast<float>();
  const MatrixF projection = model.projection.cast<float>();
  MatrixF features(images.rows(), projection.cols());
  parallel_blocks(images.rows(), kRowTile, [&](Index first, Index count) {
    MatrixF descriptors = describe_images(images.middle_rows(first, count), model.shape);
    descriptors.rowwise() -= mean.row(0);
    features.middleRows(first, count) = map_tile(descriptors, projection);
    for (Index i = first; i < first + count; ++i) {
      float* const row = &features(i, 0);
      const float squares = std::inner_product(row, row + features.cols(), row, 0.0F);
      if (squares > 0) features.row(i) /= std::sqrt(squares);
    }
  });
  return features;
}

}  // namespace lnrsi

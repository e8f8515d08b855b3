#pragma once

#include <cstdint>

#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// A fitted map from images of handwriting or line shapes to features, as plain arrays.
/// An image's features are (descriptor - mean) * projection, scaled to unit length.
struct StrokeModel {
  ImageShape shape;
  Matrix mean;        ///< 1 x descriptor length.
  Matrix projection;  ///< Descriptor length x features.
};

struct StrokeOptions {
  /// At least 1. Fewer are returned when the images vary in fewer directions.
  int features = 60;
  /// Picks the sample that the projection is learned on.
  std::uint64_t seed = 0;
  Execution execution;
};

/// Learns the projection. Each row of `images` is one image, flattened row by row, in any unit,
/// with dark ink on light or light ink on dark.
[[nodiscard]] StrokeModel fit_strokes(const Points& images, ImageShape shape,
                                      const StrokeOptions& options = {});

/// Throws InputError, naming the part, unless the model is whole and consistent.
void check_stroke_model(const StrokeModel& model);

/// The n x features matrix. Each row depends on its own image alone.
[[nodiscard]] MatrixF stroke_features(const StrokeModel& model, const Points& images,
                                      const Execution& execution = {});

}  // namespace lnrsi

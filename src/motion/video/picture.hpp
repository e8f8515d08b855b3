#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "motion/video/optics.hpp"

// Every video is studied at one working size, and every length in this folder is in its pixels.
namespace lnrsi {

/// The side of a cell. The working size is a multiple of it.
inline constexpr int kCellSide = 8;
/// A flow has one step for this many pixels along each side.
inline constexpr int kFlowStride = 2;

using Place = Eigen::Vector2f;
/// Brightness, two differences of colour, and 0.
using Colour = Eigen::Array4f;

[[nodiscard]] ImageShape working_shape(ImageShape video);

/// The four samples around a place in a grid, which is extended past its edges.
struct Corners {
  Corners(ImageShape shape, float x, float y) : down(shape.width) {
    x = std::clamp(x, 0.0F, shape.width - 1.001F);
    y = std::clamp(y, 0.0F, shape.height - 1.001F);
    const auto column = static_cast<int>(x);
    const auto row = static_cast<int>(y);
    first = row * shape.width + column;
    across = x - column;
    below = y - row;
  }

  template <typename Value>
  [[nodiscard, gnu::always_inline]] Value blend(const auto& sample) const {
    const Value top = (1 - across) * sample(first) + across * sample(first + 1);
    const Value bottom = (1 - across) * sample(first + down) + across * sample(first + down + 1);
    return top + below * (bottom - top);
  }

  Index first;
  Index down;
  float across;
  float below;
};

/// A frame at the working size.
class WorkingPicture {
 public:
  WorkingPicture() = default;
  explicit WorkingPicture(const Frame& frame);

  [[nodiscard]] ImageShape shape() const { return shape_; }
  [[nodiscard]] Colour colour(Index pixel) const {
    using Bytes __attribute__((vector_size(4), may_alias)) = std::uint8_t;
    using Whole __attribute__((vector_size(16))) = int;
    using Real __attribute__((vector_size(16))) = float;
    const Bytes bytes = *reinterpret_cast<const Bytes*>(&bytes_[4 * pixel]);
    const Real real = __builtin_convertvector(__builtin_convertvector(bytes, Whole), Real);
    return {real[0], real[1], real[2], real[3]};
  }
  [[nodiscard, gnu::always_inline]] Colour colour_at(const Place& place) const {
    return Corners(shape_, place.x(), place.y()).blend<Colour>([&](Index i) { return colour(i); });
  }
  [[nodiscard]] int brightness(Index pixel) const { return bytes_[4 * pixel]; }
  /// The brightness at the size of a flow.
  [[nodiscard]] Frame reduced() const;

 private:
  ImageShape shape_;
  std::vector<std::uint8_t> bytes_;
};

[[nodiscard]] inline bool is_inside(ImageShape shape, const Place& place) {
  return place.x() >= 0 && place.x() <= shape.width - 1 && place.y() >= 0 &&
         place.y() <= shape.height - 1;
}

/// The pixel nearest to a place inside the picture.
[[nodiscard]] inline Index pixel_at(ImageShape shape, const Place& place) {
  const Eigen::Vector2i whole = (place.array() + 0.5F).cast<int>();
  return whole.y() * shape.width + whole.x();
}

/// Where the flow carries a place of the working picture.
[[nodiscard, gnu::always_inline]] inline Place carried(const Flow& flow, const Place& place) {
  const Place at = (place.array() + 0.5F) / kFlowStride - 0.5F;
  return place + kFlowStride * Corners(flow.shape, at.x(), at.y()).blend<Place>([&](Index i) {
    return Place(flow.steps[2 * i], flow.steps[2 * i + 1]);
  });
}

}  // namespace lnrsi

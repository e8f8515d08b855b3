#include "motion/video/picture.hpp"

#include <cmath>

namespace lnrsi {
namespace {

constexpr double kWorkingPixels = 424 * 240;
/// Optical flow needs room for its patches.
constexpr Index kLeastCellsAlongASide = 4;

}  // namespace

ImageShape working_shape(ImageShape video) {
  constexpr double kCells = kWorkingPixels / (kCellSide * kCellSide);
  const double rows = std::sqrt(kCells * video.height / video.width);
  const auto side = [](double cells) {
    return kCellSide * std::clamp<Index>(std::lround(cells), kLeastCellsAlongASide,
                                         kCells / kLeastCellsAlongASide);
  };
  return {side(rows), side(kCells / rows)};
}

WorkingPicture::WorkingPicture(const Frame& frame)
    : shape_(frame.shape), bytes_(4 * frame.shape.height * frame.shape.width) {
  const int next = frame.channels == 3 ? 1 : 0;
  const std::uint8_t* from = frame.pixels.data();
  // The YCbCr of JPEG, in fixed point.
  for (auto to = bytes_.begin(); to != bytes_.end(); to += 4, from += frame.channels) {
    const int red = from[0];
    const int green = from[next];
    const int blue = from[2 * next];
    to[0] = (77 * red + 150 * green + 29 * blue + 128) / 256;
    to[1] = (-43 * red - 85 * green + 128 * blue + 128 * 256) / 256;
    to[2] = (128 * red - 107 * green - 21 * blue + 128 * 256) / 256;
  }
}

Frame WorkingPicture::reduced() const {
  static_assert(kFlowStride == 2);
  Frame grey{{shape_.height / 2, shape_.width / 2}};
  grey.pixels.reserve(grey.shape.height * grey.shape.width);
  for (Index y = 0; y < shape_.height; y += 2) {
    for (Index at = y * shape_.width; at < (y + 1) * shape_.width; at += 2) {
      const Index under = at + shape_.width;
      grey.pixels.push_back(
          (brightness(at) + brightness(at + 1) + brightness(under) + brightness(under + 1) + 2) /
          4);
    }
  }
  return grey;
}

}  // namespace lnrsi

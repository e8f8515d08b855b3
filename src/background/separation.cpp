#include "background/separation.hpp"

#include <algorithm>
#include <cstring>

#include "background/evidence.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// The field's planes, the solver's, and the mask.
constexpr double kFieldBytesPerPixel = 9 * sizeof(std::int16_t) + 1;

LNRSI_VECTORISED void mark_positive(const std::int16_t* beliefs, Index count, std::uint8_t* mask) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) mask[i] = beliefs[i] > 0 ? 255 : 0;
}

/// Moves a picture from where the scene is to where a shaken frame has it, repeating its edge.
void move_picture(Shift shift, Frame& picture) {
  if (shift == Shift()) return;
  const Frame unmoved = picture;
  const auto [height, width] = picture.shape;
  Plane row(picture.channels, width);
  for (Index y = 0; y < height; ++y) {
    read_levels(unmoved, {}, y - shift.down, -shift.right, width, row.data(), width);
    write_levels(row.data(), width, {}, y, picture);
  }
}

/// The position of the first `level` from `start` on, or the end. Masks are mostly long runs.
Index find_level(const Frame& mask, Index start, int level) {
  const std::uint8_t* const first = mask.pixels.data();
  const void* const found = std::memchr(first + start, level, mask.pixels.size() - start);
  return found ? static_cast<const std::uint8_t*>(found) - first : std::ssize(mask.pixels);
}

/// Blackens the picture outside the mask, and returns the mask's area.
Index cut_out(const Frame& mask, Frame& picture) {
  Index area = 0;
  for (Index start = 0; start < std::ssize(mask.pixels);) {
    const Index run = find_level(mask, start, 255);
    with_values(picture, [&](auto& values) {
      std::fill_n(values.begin() + start * picture.channels, (run - start) * picture.channels, 0);
    });
    start = find_level(mask, run, 0);
    area += start - run;
  }
  return area;
}

}  // namespace

double FrameSeparator::bytes(ImageShape shape) {
  return kFieldBytesPerPixel * shape.height * shape.width;
}

Index FrameSeparator::separate(const Window& window, const Scene& scene, Index time, bool smooth,
                               Separation& parts) {
  parts.foreground = window.frames[time];
  if (parts.mask.pixels.empty()) {
    parts.background = parts.foreground;
    parts.mask = {window.shape(), 1,
                  std::vector<std::uint8_t>(window.shape().height * window.shape().width)};
  }
  weigh_evidence(window, scene, time, field_, parts.background);
  const Costs& beliefs = smooth ? solver_.beliefs(field_) : field_.evidence;
  mark_positive(beliefs.data(), beliefs.size(), parts.mask.pixels.data());
  move_picture(window.shifts[time], parts.background);
  move_picture(window.shifts[time], parts.mask);
  return cut_out(parts.mask, parts.foreground);
}

}  // namespace lnrsi

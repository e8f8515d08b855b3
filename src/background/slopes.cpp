#include "background/slopes.hpp"

#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Frames are compared along this many lines, which are cut into this many parts each way.
constexpr Index kComparedLines = 16;
constexpr Index kPictureParts = 4;
/// Slopes well above this many levels count fully, whatever their contrast.
constexpr float kFaintSlope = 4;

LNRSI_VECTORISED void slope_directions(const float* above, const float* here, const float* below,
                                       Index count, Index span, float* across, float* down) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const float x = here[i + 2 * span] - here[i];
    const float y = below[i + span] - above[i + span];
    const float scale = 1 / std::sqrt(x * x + y * y + kFaintSlope * kFaintSlope);
    across[i] = scale * x;
    down[i] = scale * y;
  }
}

LNRSI_VECTORISED float slope_agreement(const float* a, const float* a_down, const float* b,
                                       const float* b_down, Index count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i] + a_down[i] * b_down[i];
  return sum;
}

}  // namespace

Slopes::Slopes(ImageShape shape, Index reach, Index span, const Read& read)
    : reach_(reach),
      width_(shape.width),
      across_(kComparedLines * (2 * reach + 1), width_ + 2 * reach),
      down_(across_.rows(), across_.cols()) {
  const Index margin = reach + span;
  Plane band(2 * margin + 1, width_ + 2 * margin);
  for (Index line = 0, row = 0; line < kComparedLines; ++line) {
    const Index top = (2 * line + 1) * shape.height / (2 * kComparedLines) - margin;
    for (Index y = 0; y < band.rows(); ++y) read(top + y, -margin, band.cols(), &band(y, 0));
    for (Index y = 0; y <= 2 * reach; ++y, ++row) {
      slope_directions(&band(y, 0), &band(y + span, 0), &band(y + 2 * span, 0), across_.cols(),
                       span, &across_(row, 0), &down_(row, 0));
    }
  }
}

float Slopes::agreement(const Slopes& others, Shift shift) const {
  return agreement_in(others, shift, 0, kComparedLines, 0, width_);
}

Plane Slopes::agreements(const Slopes& others, Shift shift) const {
  constexpr Index kLines = kComparedLines / kPictureParts;
  Plane parts(kPictureParts, kPictureParts);
  const Index count = width_ / kPictureParts;
  for (Index i = 0; i < parts.size(); ++i) {
    parts(i) = agreement_in(others, shift, i / kPictureParts * kLines, kLines,
                            i % kPictureParts * count, count);
  }
  return parts;
}

Plane Slopes::chance_agreements() const {
  const double slopes =
      std::max<double>(1, kComparedLines * width_) / (kPictureParts * kPictureParts);
  return agreements(*this) * static_cast<float>(2 / std::sqrt(2 * slopes));
}

Eigen::Vector2f Slopes::peak_offset(const Slopes& others) const {
  const float middle = agreement(others);
  const auto along = [&](Index right, Index down) {
    const float before = agreement(others, {-right, -down});
    const float after = agreement(others, {right, down});
    const float bend = 2 * middle - before - after;
    return bend > 0 ? std::clamp((after - before) / (2 * bend), -1.0F, 1.0F) : 0;
  };
  return {along(1, 0), along(0, 1)};
}

Shift Slopes::best_shift(const Slopes& others) const {
  Shift best;
  float highest = agreement(others);
  for (Index down = -reach_; down <= reach_; ++down) {
    for (Index right = -reach_; right <= reach_; ++right) {
      const float found = agreement(others, {right, down});
      if (found > highest) best = {right, down};
      highest = std::max(highest, found);
    }
  }
  return best;
}

float Slopes::agreement_in(const Slopes& others, Shift shift, Index first_line, Index lines,
                           Index first, Index count) const {
  float sum = 0;
  for (Index line = first_line; line < first_line + lines; ++line) {
    const Index own = offset(line, shift) + first;
    const Index other = others.offset(line, {}) + first;
    sum += slope_agreement(&across_(own), &down_(own), &others.across_(other), &others.down_(other),
                           count);
  }
  return sum / std::max<Index>(1, lines * count);
}

Index Slopes::offset(Index line, Shift shift) const {
  return (line * (2 * reach_ + 1) + reach_ + shift.down) * across_.cols() + reach_ + shift.right;
}

}  // namespace lnrsi

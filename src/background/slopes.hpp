#pragma once

#include <functional>

#include "background/window.hpp"

namespace lnrsi {

/// The directions of a picture's slopes on a few lines, and up to `reach` around them.
/// Directions ignore the lighting, and give no part of the picture more say than another.
class Slopes {
 public:
  /// Gives `count` levels of row y from column x, also beyond the edges.
  using Read = std::function<void(Index y, Index x, Index count, float* out)>;

  /// A slope is taken over 2 * `span` levels.
  Slopes(ImageShape shape, Index reach, Index span, const Read& read);

  /// From -1 to 1: how well these, at the shift, agree with others.
  [[nodiscard]] float agreement(const Slopes& others, Shift shift = {}) const;
  /// The same, for each part of the picture.
  [[nodiscard]] Plane agreements(const Slopes& others, Shift shift = {}) const;
  /// What each part's agreement with another picture's noise stays below: two deviations.
  [[nodiscard]] Plane chance_agreements() const;

  /// Where between the pixels the agreement peaks, by parabolas through no shift.
  [[nodiscard]] Eigen::Vector2f peak_offset(const Slopes& others) const;

  [[nodiscard]] Shift best_shift(const Slopes& others) const;

 private:
  [[nodiscard]] float agreement_in(const Slopes& others, Shift shift, Index first_line, Index lines,
                                   Index first, Index count) const;

  [[nodiscard]] Index offset(Index line, Shift shift) const;

  Index reach_;
  Index width_;
  Plane across_;
  Plane down_;
};

}  // namespace lnrsi

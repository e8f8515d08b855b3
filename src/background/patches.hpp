#pragma once

#include <vector>

#include "background/sketch.hpp"

namespace lnrsi {

/// Added to levels before their logarithm, which would otherwise magnify the noise of dark places.
inline constexpr float kDarkLevel = 20;

/// The weight of a common factor between two patches, beside that of any other difference.
inline constexpr float kGainWeight = 0.05F;

/// Sketches x cells: the two parts of a mean squared difference.
struct PatchGaps {
  Plane shape;
  Plane gain;
};

/// Compares the sketches by the 3 x 3 cells around each cell, in logarithms and all but ignoring a
/// common factor. So a place looks like itself in any light, and seldom like an object by chance.
class Patches {
 public:
  explicit Patches(const Sketches& sketches);

  /// Sketches x cells: each patch's variance.
  [[nodiscard]] const Plane& textures() const { return textures_; }
  /// The same for each cell, in the sketch that is chosen for it.
  [[nodiscard]] Plane textures_of(const std::vector<int>& chosen) const;
  /// Sketches x cells: about how many other sketches have the same patch there.
  [[nodiscard]] Plane recurrences() const;
  /// How each patch differs from that of the sketch which is chosen for its cell.
  [[nodiscard]] PatchGaps gaps_from(const std::vector<int>& chosen) const;
  /// Sketches x cells: such gaps as a likeness from 0 to 1.
  [[nodiscard]] Plane likeness(Plane gaps, const std::vector<int>& chosen) const;

 private:
  Grid grid_;
  std::vector<Plane> logs_;
  Plane textures_;
  float noise_;
};

}  // namespace lnrsi

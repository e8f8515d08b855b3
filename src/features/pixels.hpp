#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

struct Pixels {
  MatrixF points;           ///< One for each pixel that has data.
  std::vector<int> row_of;  ///< Each pixel's row there, or kRejected.
};

/// Averages each pixel with those around it that are like it, which evens out a field and stops at
/// its edge. A pixel that is all NaN has no data.
[[nodiscard]] Pixels pixels_in_context(const Points& given, ImageShape grid);

}  // namespace lnrsi

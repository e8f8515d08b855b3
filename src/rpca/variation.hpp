#pragma once

#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// The rows and columns that hold more than one value. The others, such as a video's black bars or
/// a table's unused columns, would pass for a sign that the data has no noise.
struct Variation {
  std::vector<Index> rows;
  std::vector<Index> columns;
};

/// NaN is no value. If so little varies that it could all be errors, every row and column counts.
[[nodiscard]] Variation find_variation(const Matrix& data);

}  // namespace lnrsi

#pragma once

#include <vector>

#include "linalg/metric.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// Which points repeat earlier ones. Left in, copies would be each other's only neighbours.
struct Distinct {
  /// The first of each kind, ascending.
  std::vector<Index> rows;
  /// For each point, the first one equal to it; kRejected for a point that has no direction.
  std::vector<int> original;

  [[nodiscard]] bool has_all() const { return rows.size() == original.size(); }
};

/// The angular metric takes unit rows: x equals -x and whatever is within rounding of either.
/// Among `directions`, a zero row equals nothing.
[[nodiscard]] Distinct find_distinct(const Points& points, Metric metric, bool directions);

}  // namespace lnrsi

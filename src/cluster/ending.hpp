#pragma once

#include <optional>

#include "lnrsi/grouping.hpp"

namespace lnrsi {

struct Ending {
  std::optional<int> k;  ///< The number of groups that was sought.
  /// Points whose outlier score is above the limit get kRejected.
  bool reject_outliers = false;
  float outlier_limit = 0;
  /// The number of each group. Left empty, they are numbered by first appearance.
  Labels numbers;
};

/// The last step of every grouping. It settles the outliers and the points that are still at
/// kRejected, numbers the groups, and warns if there are too few.
void conclude(Grouping& result, const Ending& ending);

/// The share of each point's weight that stays within its group.
[[nodiscard]] VectorF staying_shares(const Graph& affinity, const Labels& labels);

}  // namespace lnrsi

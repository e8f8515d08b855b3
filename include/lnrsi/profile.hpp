#pragma once

#include <string>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// One way in which a group differs from the other points.
struct Trait {
  int group = 0;
  /// The column's name, or else its number from 1. A category's value follows it: "island=Dream".
  std::string feature;
  /// The difference of the two means, in standard deviations of all points. Above 0 is high.
  double effect = 0;
  double mean = 0;  ///< In the group. For a category, the share that has this value.
  double others = 0;
  bool is_category = false;
};

struct ProfileOptions {
  Columns columns;
  /// The most for each group. Half of the places go to its high ones, if it has that many.
  int traits = 10;
  Execution execution;
};

/// What sets each group apart, by ascending group and then the strongest first. Points labelled
/// kRejected and missing entries take no part.
[[nodiscard]] std::vector<Trait> profile_groups(const Points& points, const Labels& labels,
                                                const ProfileOptions& options = {});

}  // namespace lnrsi

#pragma once

#include <cstdint>
#include <optional>

#include "linalg/metric.hpp"
#include "lnrsi/parameters.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// What a method is given: at least two distinct, finite points, and parameters within range.
struct MethodInput {
  Points points;
  std::optional<int> k;
  Parameters parameters;
  std::uint64_t seed = 0;
};

/// The two graphs of a Grouping.
struct LearnedGraph {
  Graph representation;
  Graph affinity;
  /// How the method compares points, for outlier scores and for labelling new points.
  Metric metric = Metric::angular;
};

/// A method refuses the parameters that it cannot use (check_usable), and records in the summary
/// its stages, the settings that ran and how its solver ended.
using Method = LearnedGraph (*)(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

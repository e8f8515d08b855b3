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
  /// If set, a method that cleans the points leaves them here, in their own units.
  Matrix* cleaned = nullptr;
};

/// The two graphs of a Grouping.
struct LearnedGraph {
  Graph representation;
  Graph affinity;
  /// How the method compares points, for outlier scores and for labelling new points.
  Metric metric = Metric::angular;
};

/// A method records in the summary its stages, the settings that ran and how its solver ended.
using Method = LearnedGraph (*)(const MethodInput& input, Summary& summary);

}  // namespace lnrsi

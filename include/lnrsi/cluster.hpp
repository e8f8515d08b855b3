#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/grouping.hpp"
#include "lnrsi/model.hpp"
#include "lnrsi/parameters.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

enum class Features { raw, strokes };

struct ClusterOptions {
  /// The number of groups, from 1 to n. Left empty, it is estimated.
  std::optional<int> k;
  /// One of method_names().
  std::string method = "lnrsi";
  Parameters parameters;
  Features features = Features::raw;
  /// Set when rows are flattened images. Features::strokes needs it.
  std::optional<ImageShape> image_shape;
  /// Label the points that fit no group kRejected.
  bool outliers = false;
  /// Fill ClusterResult::cleaned.
  bool keep_cleaned = false;
  std::uint64_t seed = 0;
  Execution execution;
};

struct ClusterResult : Grouping {
  /// Labels new points through predict().
  Model model;
  /// When asked for: the features that were grouped, with gaps filled and after any cleaning.
  Matrix cleaned;
};

/// Groups the rows of `points`. NaN is a missing entry. Throws InputError on bad input.
[[nodiscard]] ClusterResult cluster(const Points& points, const ClusterOptions& options = {});

/// Cuts a graph of your own: square, nonnegative, and averaged with its transpose.
/// Of the options, only k, outliers, seed and execution apply.
[[nodiscard]] Grouping cluster_graph(const Graph& affinity, const ClusterOptions& options = {});
/// The same, but the graph becomes the result's representation without being copied.
[[nodiscard]] Grouping cluster_graph(Graph&& affinity, const ClusterOptions& options = {});

/// An orthonormal basis for each group, as rows, with its dimension chosen from the group's
/// singular values.
[[nodiscard]] std::vector<Matrix> group_bases(const Points& points, const Labels& labels,
                                              const Execution& execution = {});

[[nodiscard]] std::vector<std::string> method_names();

}  // namespace lnrsi

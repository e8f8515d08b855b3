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

[[nodiscard]] std::string_view name(Features value);
/// The inverse of name(). Other text throws InputError with the choices.
[[nodiscard]] Features parse_features(std::string_view text);

/// What a summary calls the method of a run that cut a given graph.
inline constexpr std::string_view kPrecomputed = "precomputed";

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

  /// Keep only the candidates with this space, graph or cut, from space_names() and its like.
  std::optional<std::string> space, graph, cut;
  /// An earlier run's Summary::candidates. Only those that made its result run, with their
  /// weights and, unless `k` is set, their k.
  std::vector<Evidence> like;
  /// A label from 0 for each point whose group is known, and kRejected for the others. The result
  /// keeps these numbers, and k defaults to their count.
  Labels known;
  /// The features' names and categories, which the model keeps.
  Columns columns;
  /// Set when the points are the pixels of a picture of this size, row by row. Neighbouring pixels
  /// then count as evidence, and a pixel that is all NaN is left out, as kRejected.
  std::optional<ImageShape> pixels;
  /// Let the model hold the points themselves, rather than averages of them.
  bool keep_points = false;
  /// Fill the representation, the affinity, the embedding and the eigenvalues.
  bool keep_graphs = true;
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
/// Of the options, only k, cut, like, known, outliers, keep_graphs, seed and execution apply.
[[nodiscard]] Grouping cluster_graph(const Graph& affinity, const ClusterOptions& options = {});
/// The same, but the graph becomes the result's representation without being copied.
[[nodiscard]] Grouping cluster_graph(Graph&& affinity, const ClusterOptions& options = {});

/// An orthonormal basis for each group, by ascending label, as rows, with its dimension chosen from
/// the group's singular values.
[[nodiscard]] std::vector<Matrix> group_bases(const Points& points, const Labels& labels,
                                              const Execution& execution = {});

[[nodiscard]] std::vector<std::string> method_names();

/// The options that a method takes beyond those that all do, as the command spells them.
[[nodiscard]] std::vector<std::string> method_options(std::string_view method);

}  // namespace lnrsi

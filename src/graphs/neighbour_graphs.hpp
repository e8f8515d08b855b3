#pragma once

#include <optional>
#include <string_view>

#include "graphs/neighbourhoods.hpp"
#include "lnrsi/parameters.hpp"

// The table of graphs that the default method builds on each point's neighbours.
namespace lnrsi {

struct GraphRequest {
  const Neighbourhoods& near;
  Index group_size = 0;  ///< The mean number of nodes in a group.
  const Parameters& given;
  std::uint64_t seed = 0;
};

struct NeighbourGraph {
  Graph affinity;
  LocalWeights local;  ///< Z, for a graph of the LNRSI model.
};

struct GraphKind {
  std::string_view name;
  NeighbourGraph (*build)(const GraphKind& kind, const GraphRequest& request);
  int neighbours = 0;
  double reach = 1;  ///< They number at most this many times a group's size.
  /// The weights of the LNRSI model. A graph that does not use it has no fit.
  double fit = 0;
  double locality = 0;
  /// The weight of an edge in itself, beside 1 for being chosen from both ends.
  float one_sided = 0;
  /// The model of each group that refines its cuts.
  enum class Refinement { none, shared_gaussian, subspaces } refinement = Refinement::none;

  /// Its settings for groups of this size, with the user's parameters on top.
  [[nodiscard]] LocalOptions settings(Metric metric, Index group_size,
                                      const Parameters& given = {}) const;
};

/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] const GraphKind& find_graph(std::string_view name);

/// The weights with which each node's neighbours represent it.
[[nodiscard]] LocalWeights local_weights(const Neighbourhoods& near, const LocalOptions& options);

}  // namespace lnrsi

#pragma once

#include <cstdint>

#include "cluster/finish.hpp"

namespace lnrsi {

/// The nodes of a symmetric graph, in an order that follows from its weights and not from the
/// order of its rows. Nodes that the graph cannot tell apart keep their order.
[[nodiscard]] Nodes nodes_by_structure(const Graph& affinity, std::uint64_t seed);

/// Refuses the options that a given graph cannot take.
void check_graph_options(const ClusterOptions& options);

/// Groups a view whose one graph was given, or learned by another method. `cut` is the only
/// eligible one, if it is set.
void cut_ready_graph(const std::shared_ptr<View>& view, const Nodes& input,
                     const std::optional<std::string>& cut, const ClusterOptions& options,
                     std::optional<PointCoding> coding, Graph& representation,
                     ClusterResult& result);

}  // namespace lnrsi

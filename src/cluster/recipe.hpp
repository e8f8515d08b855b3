#pragma once

#include <string_view>

#include "lnrsi/parameters.hpp"
#include "lnrsi/stages.hpp"
#include "solvers/local.hpp"

namespace lnrsi {

/// The kinds of graph that the default method chooses among.
enum class Style {
  even,    ///< Few neighbours with nearly even weights: for noisy, compact or curved groups.
  fitted,  ///< The same neighbours, weighted by how much they help: for whitened data.
  tight,   ///< Many neighbours and a close fit: for subspaces that meet or come near.
  curve,   ///< Only the two points that a close fit leans on: for groups that are curves.
};

[[nodiscard]] std::string_view name(Style style);

struct Recipe {
  Style style = Style::even;
  LocalOptions local;
};

/// A style's settings for groups of `group_size` points, with the user's parameters on top.
[[nodiscard]] Recipe make_recipe(Style style, Metric metric, Index group_size,
                                 const Parameters& parameters = {});

/// The symmetric graph that is cut. Edges that both of their ends chose weigh most.
[[nodiscard]] Graph recipe_affinity(Style style, const GraphRows& rows);

/// The share of the weight that lies on each point's two strongest edges and is returned by their
/// other ends. It is near 1 on a densely sampled curve, and below 0.6 on anything thicker.
[[nodiscard]] double curve_share(const GraphRows& rows);

}  // namespace lnrsi

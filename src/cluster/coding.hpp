#pragma once

#include <optional>

#include "cluster/novelty.hpp"
#include "features/point_map.hpp"
#include "lnrsi/model.hpp"
#include "solvers/local.hpp"

namespace lnrsi {

/// Everything that turns a point into weights on its neighbours.
struct PointCoding {
  PointMap map;
  LocalOptions local;
  std::optional<Novelty> novelty;
  int searched = 0;           ///< The neighbours to find, if they are more than get a weight.
  bool by_subspaces = false;  ///< New points are labelled by the SubspaceRule.
};

/// The arrays' names and meanings are part of the saved model's format.
[[nodiscard]] NamedArrays to_arrays(const PointCoding& coding);

/// Throws InputError, naming the array, if one is absent, misshapen or not finite.
[[nodiscard]] PointCoding from_arrays(const NamedArrays& arrays);

}  // namespace lnrsi

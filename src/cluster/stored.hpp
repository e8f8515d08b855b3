#pragma once

#include "cluster/point_map.hpp"
#include "cluster/recipe.hpp"
#include "lnrsi/model.hpp"

namespace lnrsi {

/// Everything that turns a point into a row of the graph.
struct Stored {
  PointMap map;
  Recipe recipe;
};

/// The arrays' names and meanings are part of the saved model's format.
[[nodiscard]] NamedArrays to_arrays(const Stored& stored);

/// Throws InputError, naming the array, if one is absent, misshapen or not finite.
[[nodiscard]] Stored from_arrays(const NamedArrays& arrays);

}  // namespace lnrsi

#pragma once

#include <vector>

#include "features/point_map.hpp"
#include "lnrsi/model.hpp"

// A map is fitted to the points, so its arrays can hold one of them too: a median or a lowest knot
// may be a whole row, and so may a range or a principal direction.
namespace lnrsi {

/// Makes the map's centre, scale and quantiles averages or round numbers, for about as many points
/// as the exemplars have members. The exemplars follow.
void conceal_statistics(PointMap& map, Model& model);

/// Makes these columns of the projection and of the exemplars zero.
void drop_directions(const std::vector<Index>& columns, Space& space, MatrixF& exemplars);

}  // namespace lnrsi

#pragma once

#include <cstdint>

#include "refine/mixture.hpp"

namespace lnrsi {

/// Moves each point on a boundary to the neighbouring group whose Gaussian model explains it best,
/// unless that would set many more neighbours apart: then the groups are not shaped as the models
/// are, and the labels stand.
[[nodiscard]] Labels polish_groups(const Surroundings& data, const Labels& labels, int k,
                                   std::uint64_t seed);

}  // namespace lnrsi

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

struct StretchGroups {
  Index shot = 0;
  std::span<const Index> rows;  ///< Its tracks, ascending.
  std::span<const int> labels;  ///< One for each.
};

/// For stretches in order of time, the motion of each of their groups. With k, the groups of each
/// shot are joined down to k, and numbered from 0 by size. Without, they are joined while they
/// share a good part of their tracks, and no two shots share a number.
[[nodiscard]] std::vector<Labels> stitch_groups(const std::vector<StretchGroups>& stretches,
                                                std::optional<int> k);

}  // namespace lnrsi

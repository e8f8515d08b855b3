#pragma once

#include <algorithm>
#include <vector>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// `count` indices spread evenly from 0 to `last`, or all of them if there are fewer.
[[nodiscard]] inline std::vector<Index> spread_indices(Index last, Index count) {
  if (last < 0) return {};
  const Index steps = std::min(last, count - 1);
  std::vector<Index> indices{0};
  for (Index i = 1; i <= steps; ++i) indices.push_back((2 * i * last + steps) / (2 * steps));
  return indices;
}

}  // namespace lnrsi

#pragma once

#include <vector>

#include "lnrsi/types.hpp"

// How machines share the building of one neighbour index. GraphBuilder gives the order of calls.
namespace lnrsi {

enum class Indexing { at_once, in_shares };

inline constexpr int kIndexSteps = 4;

/// What one task of a step found. Pass it on unchanged.
struct IndexPiece {
  std::vector<int> numbers;
  MatrixF values;
};

using IndexShare = std::vector<IndexPiece>;

}  // namespace lnrsi

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "lnrsi/index_share.hpp"
#include "search/cell_store.hpp"

namespace lnrsi {

/// Tasks that any machine may run, and what each machine then does with all of their pieces.
struct SharedStep {
  Index tasks = 0;
  std::function<IndexPiece(Index task)> run;
  std::function<void(const std::vector<const IndexPiece*>& pieces)> finish;
};

/// Refuses a piece unless it has `count` numbers, each from 0 to below `bound`, and `values`
/// values.
void check_piece(const IndexPiece& piece, Index count, Index bound, Index values);

/// Finds compact cells of about a hundred points, in time that grows little faster than n.
/// Take the steps in order, each once the last is finished. They refer to this object.
class Partition {
 public:
  Partition(const RowsView& points, const DistanceKernel& kernel, std::uint64_t seed);
  ~Partition();

  [[nodiscard]] SharedStep find_regions();
  [[nodiscard]] SharedStep split_regions();
  /// Finishing it hands the cells to `take`.
  [[nodiscard]] SharedStep settle_points(std::function<void(const CellMembers&)> take);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lnrsi

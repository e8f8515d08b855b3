#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "search/byte_kernels.hpp"
#include "search/distance_kernel.hpp"

namespace lnrsi {

/// Asks for the `count` points whose products with a direction are largest in size, among those
/// whose products reach `floor`.
struct SteepestQuery {
  /// Neither this point, unless it is -1, nor its partners are listed.
  Index point;
  std::span<const int> partners;
  Index count;
  double floor = 0;
  /// If so, only the steepest and its ties are certain to be listed, which keeps the list short.
  bool roughly = false;
};

/// Points rounded to a byte a coordinate, whose products take a third of float's time. A bound on
/// the rounding tells which points could be the steepest, so that none is missed.
class ByteScreen {
 public:
  /// No point may be longer than 1, and the points must outlive the screen.
  explicit ByteScreen(const RowsView& points);

  using Answer = std::optional<std::vector<int>>;

  /// For each direction, of length 1, a list that holds the points asked for and some more. There
  /// is none where bytes leave too many points in doubt, or the processor cannot multiply them
  /// fast.
  [[nodiscard]] std::vector<Answer> steepest(const MatrixF& directions,
                                             std::span<const SteepestQuery> queries) const;

 private:
  class Batch;

  RowsView points_;
  Index pairs_;  ///< Of coordinates.
  Index folds_;
  float scale_ = 0;
  /// The greatest length of a rounded point, and of a point's rounding error.
  float longest_ = 0;
  float worst_error_ = 0;
  RowMatrix<std::uint8_t> panels_;
  const ByteKernels* kernels_ = byte_kernels();
};

}  // namespace lnrsi

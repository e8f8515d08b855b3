#pragma once

#include <span>

#include "base/pieces.hpp"
#include "search/shortlist.hpp"

namespace lnrsi {

inline constexpr Index kPanelPoints = 2 * kLanes;

[[nodiscard]] inline Index panels_for(Index points) { return pieces_for(points, kPanelPoints); }

/// Points stored sixteen at a time, feature by feature, for scoring against a few rows at once.
///
/// BLAS would repack its operands for each small product, and round by position within it. Here a
/// pair's score is always the same, whichever rows it is computed beside.
class PackedPoints {
 public:
  PackedPoints(Index panels, Index dims, Scoring scoring);

  /// Stores the rows, named by `numbers`, from panel `first` on. Spare slots score infinity.
  void fill(Index first, const MatrixF& rows, std::span<const int> numbers);

  /// Offers the points of panels first to end - 1 to lists[q], scored against rows.row(q), for
  /// each listed q.
  void offer(Index first, Index end, const MatrixF& rows, std::span<const int> listed,
             Shortlist* lists) const;
  /// The score of every slot against each listed row.
  [[nodiscard]] MatrixF scores(const MatrixF& rows, std::span<const int> listed) const;

  [[nodiscard]] int first_number(Index panel) const { return numbers_[panel * kPanelPoints]; }

 private:
  Index dims_;
  Scoring scoring_;
  VectorF values_;
  VectorF bases_;
  Eigen::VectorXi numbers_;
};

}  // namespace lnrsi

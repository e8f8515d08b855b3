#pragma once

#include <cstdint>

#include "search/cell_store.hpp"

namespace lnrsi {

/// The points that a ivf is calibrated on.
[[nodiscard]] Queries calibration_sample(const RowsView& points, std::uint64_t seed);

/// Approximate search. A query considers the cells around its home cell, nearest first, and visits
/// those whose gap to it is at most `margin` times its squared search radius so far.
///
/// The number of cells and the margin are the least that find nearly all true neighbours of a
/// sample. So flat data is searched narrowly, and data that fills many dimensions widely.
class IvfSearch {
 public:
  /// The store must outlive the ivf. `truth` holds the true neighbours of the sample.
  IvfSearch(const CellStore& store, const Queries& sample, const Neighbours& truth);
  IvfSearch(const IvfSearch&) = delete;
  IvfSearch& operator=(const IvfSearch&) = delete;

  [[nodiscard]] Neighbours search(const Queries& queries) const;

  /// On the sample: the share of the points that a query visits.
  [[nodiscard]] double visited_share() const { return visited_share_; }

 private:
  void calibrate(const Queries& sample, const Neighbours& truth);
  [[nodiscard]] std::vector<int> home_cells(const Queries& queries) const;
  /// Squared distances from each listed centre, by row, to each placed point.
  [[nodiscard]] MatrixF centre_distances(std::span<const int> cells, const MatrixF& placed) const;
  /// The same, reduced by what makes a cell's points nearer than its centre.
  [[nodiscard]] MatrixF gaps(std::span<const int> cells, const MatrixF& placed) const;
  void probe(QueryBatch& batch, const std::vector<int>& cells) const;

  const CellStore& store_;
  VectorF centre_offsets_;
  CellStore centre_store_;
  Index reach_ = 0;  ///< How many cells around its home a query considers.
  float margin_ = 0;
  double visited_share_ = 0;
};

}  // namespace lnrsi

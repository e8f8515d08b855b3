#include "neighbours/partition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "neighbours/panels.hpp"
#include "runtime/job.hpp"
#include "runtime/random.hpp"
#include "spectral/kmeans.hpp"

namespace lnrsi {
namespace {

constexpr Index kPointsPerCell = 128;
constexpr Index kCachedFloats = 1 << 15;
constexpr Index kMostPanelsPerRun = 16;
constexpr Index kTrainingPointsPerCentre = 32;
constexpr int kCellIterations = 5;
constexpr Index kRowsPerAssignment = 1024;

/// Splits the listed rows by k-means on a sample of them.
CellPartition split_rows(const RowsView& points, const Frame& frame, const std::vector<int>& rows,
                         Index parts, std::uint64_t seed) {
  const Index n = std::ssize(rows);
  std::vector<int> sample;
  for (const Index i : Random(seed).sample(n, kTrainingPointsPerCentre * parts)) {
    sample.push_back(rows[i]);
  }
  const MatrixF centres = kmeans(frame.place(points, sample), static_cast<int>(parts),
                                 {.starts = 1,
                                  .max_iterations = kCellIterations,
                                  .ignore_sign = frame.ignore_sign,
                                  .seed = seed})
                              .centres;
  Labels labels(n);
  parallel_blocks(n, kRowsPerAssignment, [&](Index first, Index count) {
    const MatrixF placed = frame.place(points, std::span(rows).subspan(first, count));
    std::ranges::copy(nearest_centres(placed, centres, frame.ignore_sign), &labels[first]);
  });
  CellPartition split;
  std::vector<Index> used;
  auto positions = positions_by_label(labels, parts);
  for (Index part = 0; part < parts; ++part) {
    if (positions[part].empty()) continue;
    for (int& position : positions[part]) position = rows[position];
    split.members.push_back(std::move(positions[part]));
    used.push_back(part);
  }
  split.centres = Points(centres).copy<float>(used);
  return split;
}

Index cells_for(Index points) { return (points + kPointsPerCell - 1) / kPointsPerCell; }

}  // namespace

std::vector<std::vector<int>> positions_by_label(std::span<const int> labels, Index count) {
  std::vector<int> sizes(count);
  for (const int label : labels) ++sizes[label];
  std::vector<std::vector<int>> positions(count);
  for (Index label = 0; label < count; ++label) positions[label].reserve(sizes[label]);
  for (int i = 0; i < std::ssize(labels); ++i) positions[labels[i]].push_back(i);
  return positions;
}

CellPartition consecutive_cells(const RowsView& points) {
  const Index panel_floats = kPanelPoints * std::max<Index>(1, points.cols());
  const Index length =
      kPanelPoints * std::clamp<Index>(kCachedFloats / panel_floats, 1, kMostPanelsPerRun);
  CellPartition runs;
  for (Index first = 0; first < points.rows(); first += length) {
    auto& run = runs.members.emplace_back(std::min(length, points.rows() - first));
    std::iota(run.begin(), run.end(), first);
  }
  return runs;
}

CellPartition kmeans_cells(const RowsView& points, const Frame& frame, std::uint64_t seed) {
  std::vector<int> all(points.rows());
  std::iota(all.begin(), all.end(), 0);
  const auto region_count = static_cast<Index>(std::sqrt(cells_for(points.rows())));
  const auto regions = split_rows(points, frame, all, region_count, seed).members;
  std::vector<CellPartition> splits(regions.size());
  parallel_for(std::ssize(regions), [&](Index r) {
    splits[r] = split_rows(points, frame, regions[r], cells_for(std::ssize(regions[r])), seed + r);
  });
  CellPartition cells;
  for (CellPartition& split : splits) {
    for (auto& members : split.members) cells.members.push_back(std::move(members));
  }
  cells.centres.resize(std::ssize(cells.members), points.cols());
  for (Index next = 0; const CellPartition& split : splits) {
    cells.centres.middleRows(next, split.centres.rows()) = split.centres;
    next += split.centres.rows();
  }
  return cells;
}

}  // namespace lnrsi

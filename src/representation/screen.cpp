#include "representation/screen.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <utility>

#include "runtime/vectorised.hpp"

namespace lnrsi {
namespace {

/// A tile of products stays in the cache until it has been looked through.
constexpr Index kScreenedTile = 320;
constexpr unsigned kScreenedRun = 32;
/// So few are picked faster by a heap.
constexpr Index kMostHeaped = 8;

/// Lists where the values reach `least` in size, and returns how many do. They fill whole runs.
LNRSI_VECTORISED int list_steep(const float* values, Index count, float least, int* places) {
  int size = 0;
  for (int first = 0; first < count; first += kScreenedRun) {
    const float* const run = values + first;
    unsigned mask = 0;
#pragma omp simd reduction(| : mask)
    for (unsigned j = 0; j < kScreenedRun; ++j) mask |= (std::abs(run[j]) >= least ? 1U : 0U) << j;
    for (; mask != 0; mask &= mask - 1) places[size++] = first + std::countr_zero(mask);
  }
  return size;
}

/// The points that may still be among one row's steepest.
struct Finalists {
  Index count;
  float least;
  std::vector<std::pair<float, int>> entries;

  /// Drops all but the `count` steepest, and those within rounding of them.
  void narrow(float rounding) {
    if (std::ssize(entries) <= count) return;
    const auto size = &std::pair<float, int>::first;
    if (count <= kMostHeaped) {
      std::ranges::partial_sort(entries, entries.begin() + count, std::greater(), size);
    } else {
      std::ranges::nth_element(entries, entries.begin() + count - 1, std::greater(), size);
    }
    least = std::max(least, entries[count - 1].first - 2 * rounding);
    std::erase_if(entries, [&](const auto& entry) { return entry.first < least; });
  }
};

}  // namespace

// The error of a product of unit rows is at most half an epsilon for each term.
SlopeScreen::SlopeScreen(const Matrix& points)
    : longest_(std::max(points.rowwise().norm().maxCoeff(), std::numeric_limits<double>::min())),
      atoms_(points.rows(), points.cols() + 1),
      rounding_(std::numeric_limits<float>::epsilon() * static_cast<float>(points.cols() + 4)) {
  atoms_ << (points / longest_).cast<float>(), VectorF::Ones(points.rows());
}

std::vector<std::vector<int>> SlopeScreen::steepest(const ConstRef<double>& gradients,
                                                    const Vector& offsets,
                                                    const std::vector<Index>& counts,
                                                    double floor) const {
  Matrix rows(gradients.rows(), atoms_.cols());
  rows << longest_ * gradients, offsets;
  std::vector<Finalists> lists;
  for (Index row = 0; row < rows.rows(); ++row) {
    const double unit = std::max(rows.row(row).stableNorm(), std::numeric_limits<double>::min());
    rows.row(row) /= unit;
    lists.push_back({counts[row], static_cast<float>(std::min(2.0, floor / unit)) - rounding_});
  }
  const MatrixF scaled = rows.cast<float>();
  MatrixF tile(rows.rows(), kScreenedTile);
  int places[kScreenedTile];
  std::vector<Index> narrow_at(lists.size());
  for (Index first = 0; first < atoms_.rows(); first += kScreenedTile) {
    const Index count = std::min(kScreenedTile, atoms_.rows() - first);
    multiply(scaled, Op::plain, atoms_.middleRows(first, count), Op::transposed,
             tile.leftCols(count));
    tile.rightCols(kScreenedTile - count).setConstant(NAN);
    for (Index row = 0; row < tile.rows(); ++row) {
      Finalists& list = lists[row];
      for (const int at : std::span(places, list_steep(&tile(row, 0), count, list.least, places))) {
        list.entries.emplace_back(std::abs(tile(row, at)), first + at);
      }
      // Waiting for the list to double keeps the work linear, even among many ties.
      if (std::ssize(list.entries) <= narrow_at[row]) continue;
      list.narrow(rounding_);
      narrow_at[row] = 2 * std::max(list.count, std::ssize(list.entries));
    }
  }
  std::vector<std::vector<int>> found(lists.size());
  for (std::size_t row = 0; row < lists.size(); ++row) {
    lists[row].narrow(rounding_);
    for (const auto& entry : lists[row].entries) found[row].push_back(entry.second);
    std::ranges::sort(found[row]);
  }
  return found;
}

}  // namespace lnrsi

#include "features/distinct.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string_view>

#include "base/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kHashBlock = 64;
constexpr Index kHashesAhead = 16;
/// Unit rows are compared on a grid of this many steps. The points of a line differ in direction
/// by rounding alone, and a graph of their neighbours would trace that rounding.
constexpr float kDirectionSteps = 1U << 14U;
/// Adding and removing this rounds a small number to an integer, in a loop that vectorises.
constexpr float kRoundingShift = 0x1.8p23F;

/// The rows without negative zeros, so that equal ones have equal bytes.
Matrix plain_positions(const Points& points) { return points.copy<double>().array() + 0.0; }

/// Unit rows on the grid, each turned so that its first entry that is not zero is positive.
RowMatrix<std::int16_t> grid_directions(const Points& points) {
  const MatrixF unit = points.copy<float>();
  RowMatrix<std::int16_t> grid(unit.rows(), unit.cols());
  const Index width = unit.cols();
  for (Index i = 0; i < unit.rows(); ++i) {
    const float* const in = unit.row(i).data();
    std::int16_t* const out = grid.row(i).data();
    const float* const first =
        std::find_if(in, in + width, [](float v) { return std::abs(v) * kDirectionSteps > 0.5F; });
    const float steps = first != in + width && *first < 0 ? -kDirectionSteps : kDirectionSteps;
#pragma omp simd
    for (Index j = 0; j < width; ++j) {
      out[j] = static_cast<std::int16_t>((in[j] * steps + kRoundingShift) - kRoundingShift);
    }
  }
  return grid;
}

/// `spell` gives rows in a form where equal points have equal bytes.
template <typename Spell>
Distinct distinct_by(const Points& points, Spell spell, bool reject_zero) {
  const Index n = points.rows();
  Distinct distinct{.original = std::vector<int>(n)};
  std::vector<std::size_t> hashes(n);
  parallel_blocks(n, kHashBlock, [&](Index first, Index count) {
    const auto rows = spell(points.middle_rows(first, count));
    for (Index i = 0; i < count; ++i) {
      if (reject_zero && (rows.row(i).array() == 0).all()) distinct.original[first + i] = kRejected;
      hashes[first + i] = std::hash<std::string_view>{}(
          {reinterpret_cast<const char*>(rows.row(i).data()), rows.cols() * sizeof(rows(0, 0))});
    }
  });

  const auto equal = [&](Index a, Index b) {
    return hashes[a] == hashes[b] &&
           spell(points.middle_rows(a, 1)) == spell(points.middle_rows(b, 1));
  };
  // Open addressing in a flat table: a node-based set would take several times as long.
  std::vector<int> table(std::bit_ceil(static_cast<std::size_t>(2 * n + 1)), kRejected);
  distinct.rows.reserve(n);
  const std::size_t mask = table.size() - 1;
  for (Index i = 0; i < n; ++i) {
    __builtin_prefetch(&table[hashes[std::min(i + kHashesAhead, n - 1)] & mask]);
    if (distinct.original[i] == kRejected) continue;
    std::size_t slot = hashes[i] & mask;
    while (table[slot] != kRejected && !equal(table[slot], i)) slot = (slot + 1) & mask;
    if (table[slot] == kRejected) {
      table[slot] = static_cast<int>(i);
      distinct.rows.push_back(i);
    }
    distinct.original[i] = table[slot];
  }
  return distinct;
}

}  // namespace

Distinct find_distinct(const Points& points, Metric metric, bool directions) {
  return metric == Metric::angular ? distinct_by(points, grid_directions, directions)
                                   : distinct_by(points, plain_positions, directions);
}

}  // namespace lnrsi

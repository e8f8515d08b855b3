#include "prepare/distinct.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>

#include "runtime/job.hpp"

namespace lnrsi {
namespace {

constexpr Index kHashBlock = 256;
/// Unit rows are compared on a grid of this many steps. The points of a line differ in direction
/// by rounding alone, and a graph of their neighbours would trace that rounding.
constexpr double kDirectionSteps = 1U << 14U;
/// Adding and removing this rounds a small number to an integer, in a loop that vectorises.
constexpr double kRoundingShift = 0x1.8p52;

/// The rows in one spelling each: no negative zero and, for angles, a positive first entry.
Matrix canonical_rows(const Points& points, Metric metric) {
  Matrix rows = points.copy<double>();
  if (metric == Metric::angular) {
    rows = (rows.array() * kDirectionSteps + kRoundingShift) - kRoundingShift;
  }
  for (auto row : rows.rowwise()) {
    const auto first = std::find_if(row.begin(), row.end(), [](double v) { return v != 0; });
    const bool flip = metric == Metric::angular && first != row.end() && *first < 0;
    row = row.array() * (flip ? -1.0 : 1.0) + 0.0;
  }
  return rows;
}

}  // namespace

Distinct find_distinct(const Points& points, Metric metric) {
  const Index n = points.rows();
  Distinct distinct{.original = std::vector<int>(n)};
  std::vector<std::size_t> hashes(n);
  parallel_blocks(n, kHashBlock, [&](Index first, Index count) {
    const Matrix rows = canonical_rows(points.middle_rows(first, count), metric);
    for (Index i = 0; i < count; ++i) {
      if (metric == Metric::angular && rows.row(i).isZero(0)) {
        distinct.original[first + i] = kRejected;
      }
      hashes[first + i] = std::hash<std::string_view>{}(
          {reinterpret_cast<const char*>(rows.row(i).data()), rows.cols() * sizeof(double)});
    }
  });

  const auto equal = [&](Index a, Index b) {
    return hashes[a] == hashes[b] && canonical_rows(points.middle_rows(a, 1), metric) ==
                                         canonical_rows(points.middle_rows(b, 1), metric);
  };
  // Open addressing in a flat table: a node-based set would take several times as long.
  std::vector<int> table(std::bit_ceil(static_cast<std::size_t>(2 * n + 1)), kRejected);
  const std::size_t mask = table.size() - 1;
  for (Index i = 0; i < n; ++i) {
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

}  // namespace lnrsi

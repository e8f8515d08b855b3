#include "features/row_keys.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr Index kKeyedEntries = 1U << 15U;
constexpr Index kKeysPerBucket = 64;

/// Zero for a zero, so that a sparse row needs only its entries.
[[gnu::always_inline]] inline std::uint64_t entry_key(double value, std::uint64_t factors) {
  constexpr std::uint64_t kLow = 0xffffffffU;
  const auto bits = std::bit_cast<std::uint64_t>(
      value == value ? value + 0.0 : std::numeric_limits<double>::infinity());
  // Round numbers differ in few bits, so their sums would coincide without the shifts.
  const std::uint64_t sum = (bits & kLow) * (factors & kLow) + (bits >> 32U) * (factors >> 32U);
  return sum ^ (sum >> 29U) ^ (sum << 17U);
}

LNRSI_VECTORISED std::uint64_t dense_key(const double* row, const std::uint64_t* factors, Index d) {
  std::uint64_t key = 0;
#pragma omp simd reduction(+ : key)
  for (Index j = 0; j < d; ++j) key += entry_key(row[j], factors[j]);
  return key;
}

}  // namespace

Keys row_keys(const Points& points, std::uint64_t seed) {
  Keys factors(points.is_sparse() ? 0 : points.cols());
  for (std::size_t j = 0; j < factors.size(); ++j) factors[j] = scrambled(j);
  Keys keys(points.rows());
  const Index block = 1 + kKeyedEntries / points.entries_per_row();
  parallel_blocks(points.rows(), block, [&](Index first, Index count) {
    const Matrix rows = points.middle_rows(first, points.is_sparse() ? 0 : count).copy<double>();
    for (Index i = 0; i < count; ++i) {
      std::uint64_t key = scrambled(seed);
      if (points.is_sparse()) {
        const auto [columns, values] = points.entries(first + i);
        for (std::size_t e = 0; e < values.size(); ++e) {
          key += entry_key(values[e], scrambled(columns[e]));
        }
      } else {
        key += dense_key(rows.row(i).data(), factors.data(), rows.cols());
      }
      keys[first + i] = scrambled(key);
    }
  });
  return keys;
}

// Keys are spread evenly, so their leading bits deal them into small buckets.
std::vector<Index> key_order(const Keys& keys) {
  const auto shift = 63U - static_cast<unsigned>(std::bit_width(keys.size() / kKeysPerBucket));
  std::vector<Index> ends((std::numeric_limits<std::uint64_t>::max() >> shift) + 1);
  for (const std::uint64_t key : keys) ++ends[key >> shift];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), Index{0});
  std::vector<std::pair<std::uint64_t, Index>> dealt(keys.size());
  for (Index i = 0; i < std::ssize(keys); ++i) dealt[ends[keys[i] >> shift]++] = {keys[i], i};
  std::vector<Index> order(keys.size());
  parallel_each(std::ssize(ends), 256, [&](Index bucket) {
    const Index first = bucket == 0 ? 0 : ends[bucket - 1];
    std::sort(dealt.begin() + first, dealt.begin() + ends[bucket]);
    for (Index i = first; i < ends[bucket]; ++i) order[i] = dealt[i].second;
  });
  return order;
}

std::vector<Index> lowest_keys(const Keys& keys, Index count) {
  std::vector<Index> order = key_order(keys);
  std::vector<Index> rows;
  for (auto row = order.begin(); row != order.end() && std::ssize(rows) < count; ++row) {
    if (rows.empty() || keys[*row] != keys[rows.back()]) rows.push_back(*row);
  }
  return rows;
}

}  // namespace lnrsi

#pragma once

#include <cstdint>
#include <vector>

#include "base/job.hpp"
#include "lnrsi/types.hpp"

// Samples, ties and sums all follow the order of the rows. Putting the rows in the order of a hash
// of their values first makes the groups the same however the input was ordered.
namespace lnrsi {

using Keys = std::vector<std::uint64_t>;

/// A hash of each row's values, whether they are stored as float, double or sparse.
[[nodiscard]] Keys row_keys(const Points& points, std::uint64_t seed);

/// The rows by ascending key. Rows with equal keys keep their order.
[[nodiscard]] std::vector<Index> key_order(const Keys& keys);

/// One row for each of the `count` lowest keys, by ascending key.
[[nodiscard]] std::vector<Index> lowest_keys(const Keys& keys, Index count);

/// The items at the listed places.
template <typename Item, typename Place>
[[nodiscard]] std::vector<Item> picked(const std::vector<Item>& items,
                                       const std::vector<Place>& places) {
  std::vector<Item> chosen(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) chosen[i] = items[places[i]];
  return chosen;
}

/// Row i is rows.row(places[i]), or all `fill` where that is kRejected.
template <typename Rows>
[[nodiscard]] Rows spread_rows(const Rows& rows, const std::vector<int>& places, float fill) {
  Rows spread(std::ssize(places), rows.cols());
  parallel_each(spread.rows(), 16384, [&](Index i) {
    if (places[i] == kRejected) {
      spread.row(i).setConstant(fill);
    } else {
      spread.row(i) = rows.row(places[i]);
    }
  });
  return spread;
}

}  // namespace lnrsi

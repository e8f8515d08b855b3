#include "score/matching.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "base/job.hpp"

namespace lnrsi {
namespace {

/// The Hungarian method by shortest augmenting paths, with costs that are the negated weights.
/// Row i also has a column of its own, cols + i, at cost 0, which stands for staying unmatched.
class Matcher {
 public:
  using Weights = Eigen::SparseMatrix<int, Eigen::RowMajor>;

  explicit Matcher(const Weights& weights)
      : weights_(weights),
        columns_(weights.cols() + weights.rows()),
        row_price_(weights.rows()),
        match_(weights.rows(), -1) {}

  void add_row(int row) {
    const int end = nearest_free_column(row);
    const Cost length = columns_[end].distance;
    row_price_[row] += length;
    for (const int index : reached_) {
      Column& column = columns_[index];
      const Cost slack = length - std::exchange(column.distance, kUnreached);
      if (slack <= 0) continue;
      column.price -= slack;
      row_price_[column.row] += slack;
    }
    for (int index = end; index >= 0;) {
      Column& column = columns_[index];
      column.row = column.reached_from;
      index = std::exchange(match_[column.row], index);
    }
  }

  [[nodiscard]] int match(int row) const {
    return match_[row] < weights_.cols() ? match_[row] : -1;
  }

 private:
  using Cost = std::int64_t;
  static constexpr Cost kUnreached = std::numeric_limits<Cost>::max();

  struct Column {
    Cost price = 0;
    Cost distance = kUnreached;
    int row = -1;
    int reached_from = -1;
  };

  int nearest_free_column(int start) {
    reached_.clear();
    queue_.clear();
    offer_columns(start, 0);
    for (;;) {
      std::ranges::pop_heap(queue_, std::greater());
      const auto [distance, taken, turn, index] = queue_.back();
      queue_.pop_back();
      if (distance > columns_[index].distance) continue;
      if (!taken) return index;
      offer_columns(columns_[index].row, distance);
    }
  }

  void offer_columns(int row, Cost base) {
    const auto offer = [&](int index, Cost cost) {
      Column& column = columns_[index];
      const Cost distance = base + cost - row_price_[row] - column.price;
      if (distance >= column.distance) return;
      if (column.distance == kUnreached) reached_.push_back(index);
      column.distance = distance;
      column.reached_from = row;
      queue_.emplace_back(distance, column.row >= 0, reached_.size(), index);
      std::ranges::push_heap(queue_, std::greater());
    };
    for (Weights::InnerIterator entry(weights_, row); entry; ++entry) {
      offer(entry.index(), -entry.value());
    }
    offer(static_cast<int>(weights_.cols()) + row, 0);
  }

  const Weights& weights_;
  std::vector<Column> columns_;
  std::vector<Cost> row_price_;
  std::vector<int> match_;
  std::vector<int> reached_;
  /// Counts tie all the time. Taking free columns first, then the oldest, keeps searches short.
  std::vector<std::tuple<Cost, bool, std::size_t, int>> queue_;
};

}  // namespace

std::vector<int> heaviest_matching(const Eigen::SparseMatrix<int, Eigen::RowMajor>& weights) {
  Matcher matcher(weights);
  for (int row = 0; row < weights.rows(); ++row) {
    check_interrupt();
    matcher.add_row(row);
  }
  std::vector<int> matches(weights.rows());
  for (int row = 0; row < weights.rows(); ++row) matches[row] = matcher.match(row);
  return matches;
}

}  // namespace lnrsi

#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "base/lanes.hpp"
#include "search/distance_kernel.hpp"

namespace lnrsi {

/// The points that may still be among one query's nearest.
///
/// Points are offered with a score that orders them by distance up to rounding.
/// All within rounding of the best are kept, and true distances decide between them. So the answer
/// does not depend on the order of the offers.
class Shortlist {
 public:
  /// `query` is in the points' own coordinates, and `offset` is its DistanceKernel::offsets().
  /// The point `self` is never taken.
  Shortlist(const RowsView& points, const DistanceKernel& kernel, const float* query, float offset,
            int self, int wanted);

  /// No point with a higher score is of use.
  [[nodiscard]] float limit() const { return limit_; }
  [[nodiscard]] bool is_full() const { return best_[wanted_ - 1] < kNoScore; }
  /// The squared distance, scaled by the kernel, that holds the wanted number of points so far.
  [[nodiscard]] float squared_radius() const {
    return std::max(0.0F, 2 * best_[wanted_ - 1] + offset_) + kernel_->rounding * offset_;
  }
  /// False once enough copies of the query are known that come before `point`.
  [[nodiscard]] bool could_take(int point) const { return point < last_copy_; }

  [[gnu::always_inline]] void offer(float score, int point) noexcept {
    if (score > limit_ || point == self_) return;
    if (size_ == std::ssize(entries_)) make_room();
    entries_[size_++] = {score, point};
    // Inserts into the sorted scores without a branch: each becomes the median of itself, the one
    // before it and the new one.
    const Lanes fresh = Lanes{} + score;
    Lanes before = Lanes{} - kNoScore;
    for (Lanes *at = as_lanes(best_.data()), *end = at + best_.size() / kLanes; at < end; ++at) {
      const Lanes old = *at;
      const Lanes shifted = __builtin_shufflevector(before, old, 7, 8, 9, 10, 11, 12, 13, 14);
      const Lanes lesser = old < fresh ? old : fresh;
      *at = shifted > lesser ? shifted : lesser;
      before = old;
    }
    limit_ = best_[wanted_ - 1] * stretch_ + slack_;
  }

  /// Ends the offers, and starts to fetch the rows that write() will read.
  void finish();
  /// Writes the nearest `count` points, for a count up to the wanted number.
  void write(int count, int* indices, float* distances);

 private:
  /// Above any real score, yet safe to add to.
  static constexpr float kNoScore = std::numeric_limits<float>::max() / 8;

  struct Entry {
    float score;
    int point;
  };

  void drop_beyond_limit() noexcept;
  void make_room() noexcept;
  /// The true distance's bits above the point's number, so that keys sort as answers do.
  [[nodiscard]] std::int64_t key(int point) const noexcept;

  const RowsView* points_;
  const DistanceKernel* kernel_;
  const float* query_;
  float offset_;
  float stretch_;
  float slack_;
  float limit_ = kNoScore;
  int self_;
  int wanted_;
  int size_ = 0;
  int last_copy_ = std::numeric_limits<int>::max();
  std::vector<float> best_;
  std::vector<Entry> entries_;
  std::vector<std::int64_t> keys_;
};

}  // namespace lnrsi

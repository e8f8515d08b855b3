#include "search/shortlist.hpp"

#include <bit>
#include <cmath>

#include "base/pages.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Up to this many keys, counting the smaller ones beats a sort's mispredicted branches.
constexpr int kMostCountedKeys = 96;

int point_of_key(std::int64_t key) { return static_cast<int>(key); }
float distance_of_key(std::int64_t key) {
  return std::bit_cast<float>(point_of_key(static_cast<std::uint64_t>(key) >> 32U));
}

LNRSI_VECTORISED double true_distance(const float* x, const float* y, Index dims,
                                      bool ignore_sign) {
  using Floats __attribute__((vector_size(16), aligned(4), may_alias)) = float;
  using Doubles __attribute__((vector_size(32))) = double;
  Doubles minus = {};
  Doubles plus = {};
  Index j = 0;
  for (; j + 4 <= dims; j += 4) {
    // A float difference is rounded once, relative to itself, so nothing cancels.
    const Floats a = *reinterpret_cast<const Floats*>(x + j);
    const Floats b = *reinterpret_cast<const Floats*>(y + j);
    const Floats d = a - b;
    const Floats s = a + b;
    const Doubles difference = {d[0], d[1], d[2], d[3]};
    const Doubles sum = {s[0], s[1], s[2], s[3]};
    minus += difference * difference;
    plus += sum * sum;
  }
  double to_point = (minus[0] + minus[1]) + (minus[2] + minus[3]);
  double to_opposite = (plus[0] + plus[1]) + (plus[2] + plus[3]);
  for (; j < dims; ++j) {
    const double difference = x[j] - y[j];
    const double sum = x[j] + y[j];
    to_point += difference * difference;
    to_opposite += sum * sum;
  }
  return std::sqrt(ignore_sign ? std::min(to_point, to_opposite) : to_point);
}

LNRSI_VECTORISED void sort_by_counting(std::int64_t* keys, int count) {
  constexpr int kStep = 4;
  std::int64_t unsorted[kMostCountedKeys];
  const int padded = (count + kStep - 1) / kStep * kStep;
  std::copy_n(keys, count, unsorted);
  std::fill(unsorted + count, unsorted + padded, std::numeric_limits<std::int64_t>::max());
  for (int i = 0; i < count; ++i) {
    const std::int64_t key = unsorted[i];
    std::int64_t smaller = 0;
#pragma omp simd reduction(+ : smaller)
    for (int j = 0; j < padded; ++j) smaller += unsorted[j] < key ? 1 : 0;
    keys[smaller] = key;
  }
}

}  // namespace

// Two scores, each off by at most rounding * (3 offset + 2 distance^2), give the stretch and slack.
Shortlist::Shortlist(const RowsView& points, const DistanceKernel& kernel, const float* query,
                     float offset, int self, int wanted)
    : points_(&points),
      kernel_(&kernel),
      query_(query),
      offset_(offset),
      stretch_(1 + 8 * kernel.rounding),
      slack_(10 * kernel.rounding * offset),
      self_(self),
      wanted_(wanted),
      best_((wanted + kLanes - 1) / kLanes * kLanes, kNoScore),
      entries_(4 * best_.size() + 32),
      keys_(entries_.size() / 2) {}

std::int64_t Shortlist::key(int point) const noexcept {
  const auto distance = static_cast<float>(
      true_distance(query_, points_->row(point).data(), points_->cols(), kernel_->ignore_sign));
  return static_cast<std::int64_t>(std::uint64_t{std::bit_cast<std::uint32_t>(distance)} << 32U) +
         point;
}

void Shortlist::drop_beyond_limit() noexcept {
  const float limit = limit_;
  int kept = 0;
  for (int i = 0, size = size_; i < size; ++i) {
    const Entry entry = entries_[i];
    entries_[kept] = entry;
    kept += entry.score <= limit ? 1 : 0;
  }
  size_ = kept;
}

void Shortlist::make_room() noexcept {
  drop_beyond_limit();
  if (size_ <= std::ssize(keys_)) return;
  // Too many scores tie, so true distances decide now. The winners get a score that always stays.
  int held = 0;
  for (int i = 0; i < size_; ++i) {
    keys_[held++] = key(entries_[i].point);
    if (held < std::ssize(keys_) && i + 1 < size_) continue;
    std::nth_element(keys_.begin(), keys_.begin() + wanted_ - 1, keys_.begin() + held);
    held = wanted_;
  }
  for (size_ = 0; size_ < wanted_; ++size_)
    entries_[size_] = {-kNoScore, point_of_key(keys_[size_])};
  if (distance_of_key(keys_[wanted_ - 1]) == 0) last_copy_ = point_of_key(keys_[wanted_ - 1]);
}

void Shortlist::finish() {
  make_room();
  for (int i = 0; i < size_; ++i) prefetch_row(*points_, entries_[i].point);
}

void Shortlist::write(int count, int* indices, float* distances) {
  for (int i = 0; i < size_; ++i) keys_[i] = key(entries_[i].point);
  if (size_ <= kMostCountedKeys) {
    sort_by_counting(keys_.data(), size_);
  } else {
    std::sort(keys_.begin(), keys_.begin() + size_);
  }
  for (int i = 0; i < count; ++i) {
    indices[i] = point_of_key(keys_[i]);
    distances[i] = distance_of_key(keys_[i]);
  }
}

}  // namespace lnrsi

#include "linalg/listed_products.hpp"

#include <algorithm>

#include "base/lanes.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Rows that share each load of the vector, and whose sums do not wait on each other.
constexpr Index kListedTogether = 4;

/// The totals of four vectors, as one.
[[gnu::always_inline]] inline void add_across(const DoubleLanes* sums, double* totals) {
  const DoubleLanes low = __builtin_shufflevector(sums[0], sums[1], 0, 4, 2, 6) +
                          __builtin_shufflevector(sums[0], sums[1], 1, 5, 3, 7);
  const DoubleLanes high = __builtin_shufflevector(sums[2], sums[3], 0, 4, 2, 6) +
                           __builtin_shufflevector(sums[2], sums[3], 1, 5, 3, 7);
  *as_lanes(totals) = __builtin_shufflevector(low, high, 0, 1, 4, 5) +
                      __builtin_shufflevector(low, high, 2, 3, 6, 7);
}

[[gnu::always_inline]] inline void add_across(const Lanes* sums, float* totals) {
#pragma GCC unroll 4
  for (Index r = 0; r < kListedTogether; ++r) totals[r] = total_of(sums[r]);
}

template <typename Sum, typename Scalar, typename Rows>
[[gnu::always_inline]] inline void multiply_listed(const Scalar* vector, const Rows& rows,
                                                   std::span<const int> listed, Scalar* products) {
  constexpr Index kWidth = sizeof(Sum) / sizeof(Scalar);
  const Scalar* const values = rows.data();
  const Index length = rows.cols();
  const Index stride = rows.outerStride();
  const Index last = std::ssize(listed) - 1;
  for (Index first = 0; first <= last; first += kListedTogether) {
    const Scalar* row[kListedTogether];
#pragma GCC unroll 4
    for (Index r = 0; r < kListedTogether; ++r) {
      row[r] = values + listed[std::min(first + r, last)] * stride;
    }
    Sum sums[kListedTogether] = {};
    Index j = 0;
    for (; j + kWidth <= length; j += kWidth) {
#pragma GCC unroll 4
      for (Index r = 0; r < kListedTogether; ++r) {
        sums[r] += *as_lanes(vector + j) * *as_lanes(row[r] + j);
      }
    }
    Scalar totals[kListedTogether];
    add_across(sums, totals);
    for (; j < length; ++j) {
#pragma GCC unroll 4
      for (Index r = 0; r < kListedTogether; ++r) totals[r] += vector[j] * row[r][j];
    }
#pragma GCC unroll 4
    for (Index r = 0; r < kListedTogether; ++r) products[std::min(first + r, last)] = totals[r];
  }
}

}  // namespace

LNRSI_VECTORISED void listed_products(const float* vector, const ConstRef<float>& rows,
                                      std::span<const int> listed, float* products) {
  multiply_listed<Lanes>(vector, rows, listed, products);
}

LNRSI_VECTORISED void listed_products(const double* vector, const Matrix& rows,
                                      std::span<const int> listed, double* products) {
  multiply_listed<DoubleLanes>(vector, rows, listed, products);
}

LNRSI_VECTORISED void subtract_listed(const double* weights, const Matrix& rows,
                                      std::span<const int> listed, double* vector) {
  constexpr Index kWidth = sizeof(DoubleLanes) / sizeof(double);
  constexpr Index kStretch = kListedTogether * kWidth;
  const Index length = rows.cols();
  const auto take = [&]<int kVectors>(Index first) __attribute__((always_inline)) {
    DoubleLanes* const out = as_lanes(vector + first);
    DoubleLanes sums[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) sums[v] = out[v];
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const DoubleLanes* const row = as_lanes(rows.data() + listed[i] * length + first);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[v] -= weights[i] * row[v];
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) out[v] = sums[v];
  };
  Index j = 0;
  for (; j + kStretch <= length; j += kStretch) take.template operator()<kListedTogether>(j);
  for (; j + kWidth <= length; j += kWidth) take.template operator()<1>(j);
  for (; j < length; ++j) {
    for (std::size_t i = 0; i < listed.size(); ++i) vector[j] -= weights[i] * rows(listed[i], j);
  }
}

}  // namespace lnrsi

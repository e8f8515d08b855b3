#include "search/byte_kernels.hpp"

#include <algorithm>
#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace lnrsi {

#ifdef __x86_64__
namespace {

using Sums __attribute__((vector_size(32))) = std::uint16_t;

/// The empty statement pins the sum. GCC would otherwise multiply first, and run out of registers.
[[gnu::target("avx2,bmi"), gnu::always_inline]] inline void add_products(Sums& sum, __m256i points,
                                                                         __m256i direction) {
  sum += (Sums)_mm256_maddubs_epi16(points, direction);
  asm volatile("" : "+x"(sum));
}

template <int kRows>
[[gnu::target("avx2,bmi")]] void multiply_byte_rows(const ByteProducts job) {
  constexpr Index kPanelsPerFold = kFoldPoints / kBytePanel;
  const Index panels = job.folds * kPanelsPerFold;
  const auto* bytes = reinterpret_cast<const __m256i*>(job.panels);
  auto* const scores = reinterpret_cast<__m256i*>(job.scores);
  auto* const peaks = reinterpret_cast<__m256i*>(job.peaks);
  for (Index panel = 0; panel < panels; ++panel) {
    Sums sums[kRows][2];
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      sums[r][0] = sums[r][1] = (Sums)_mm256_set1_epi16(job.starts[r]);
    }
    const std::uint32_t* pairs = job.directions;
    for (const auto* const end = bytes + 2 * job.pairs; bytes != end; bytes += 2) {
      const __m256i low = _mm256_loadu_si256(bytes);
      const __m256i high = _mm256_loadu_si256(bytes + 1);
#pragma GCC unroll 6
      for (int r = 0; r < kRows; ++r) {
        const __m256i direction = _mm256_set1_epi32(static_cast<int>(pairs[r]));
        add_products(sums[r][0], low, direction);
        add_products(sums[r][1], high, direction);
      }
      pairs += kByteRows;
    }
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const __m256i low = _mm256_abs_epi16((__m256i)sums[r][0]);
      const __m256i high = _mm256_abs_epi16((__m256i)sums[r][1]);
      _mm256_storeu_si256(scores + 2 * (r * panels + panel), low);
      _mm256_storeu_si256(scores + 2 * (r * panels + panel) + 1, high);
      __m256i* const peak = peaks + r * job.folds + panel / kPanelsPerFold;
      const __m256i before = panel % kPanelsPerFold == 0 ? low : _mm256_loadu_si256(peak);
      _mm256_storeu_si256(peak, _mm256_max_epi16(before, _mm256_max_epi16(low, high)));
    }
  }
}

void multiply_bytes(const ByteProducts& products, Index rows) {
  if (rows > 4) {
    multiply_byte_rows<6>(products);
  } else if (rows > 2) {
    multiply_byte_rows<4>(products);
  } else {
    multiply_byte_rows<2>(products);
  }
}

[[gnu::target("avx2,bmi"), gnu::always_inline]] inline __m256i fold_row(const ByteScore* scores,
                                                                        Index row) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(scores) + row);
}

/// Two bits for each score that exceeds its limit.
[[gnu::target("avx2,bmi"), gnu::always_inline]] inline unsigned exceeding(__m256i scores,
                                                                          __m256i limits) {
  return _mm256_movemask_epi8(_mm256_cmpgt_epi16(scores, limits));
}

/// One bit for each score of two rows that exceeds its limit.
[[gnu::target("avx2,bmi"), gnu::always_inline]] inline std::uint64_t panel_exceeding(
    const ByteScore* scores, Index row, __m256i limits) {
  const __m256i both = _mm256_packs_epi16(_mm256_cmpgt_epi16(fold_row(scores, row), limits),
                                          _mm256_cmpgt_epi16(fold_row(scores, row + 1), limits));
  return static_cast<unsigned>(
      _mm256_movemask_epi8(_mm256_permute4x64_epi64(both, _MM_SHUFFLE(3, 1, 2, 0))));
}

[[gnu::target("avx2,bmi")]] Index highest_peak(const ByteScore* peaks, Index folds) {
  __m256i highest = _mm256_setzero_si256();
  for (Index fold = 0; fold < folds; ++fold) {
    highest = _mm256_max_epi16(highest, fold_row(peaks, fold));
  }
  // The instruction finds a minimum, so the bits are inverted.
  const __m128i half =
      _mm_max_epi16(_mm256_castsi256_si128(highest), _mm256_extracti128_si256(highest, 1));
  const __m256i top = _mm256_broadcastw_epi16(~_mm_minpos_epu16(~half));
  for (Index fold = 0;; ++fold) {
    const unsigned mask = _mm256_movemask_epi8(_mm256_cmpeq_epi16(fold_row(peaks, fold), top));
    if (mask != 0) return fold * kFoldWidth + std::countr_zero(mask) / 2;
  }
}

[[gnu::target("avx2,bmi")]] Index count_reaching(const ByteScore* peaks, Index folds,
                                                 ByteScore least) {
  const __m256i limits = _mm256_set1_epi16(static_cast<ByteScore>(least - 1));
  Index bits = 0;
  for (Index fold = 0; fold < folds; ++fold) {
    bits += std::popcount(exceeding(fold_row(peaks, fold), limits));
  }
  return bits / 2;
}

// Each step stores before it knows whether to keep, because a branch would often be mispredicted.
[[gnu::target("avx2,bmi")]] Index list_reaching(const ByteScore* scores, const ByteScore* peaks,
                                                Index folds, ByteScore least, int* points) {
  constexpr Index kFoldsAtOnce = 128;
  const __m256i limits = _mm256_set1_epi16(static_cast<ByteScore>(least - 1));
  Index size = 0;
  for (Index first = 0; first < folds; first += kFoldsAtOnce) {
    int high_folds[kFoldsAtOnce];
    Index high = 0;
    for (Index fold = first; fold < std::min(folds, first + kFoldsAtOnce); ++fold) {
      high_folds[high] = static_cast<int>(fold);
      high += exceeding(fold_row(peaks, fold), limits) != 0 ? 1 : 0;
    }
    for (Index i = 0; i < high; ++i) {
      const Index fold = high_folds[i];
#pragma GCC unroll 2
      for (Index depth = 0; depth < kFoldDepth; depth += 4) {
        const Index row = fold * kFoldDepth + depth;
        std::uint64_t mask =
            panel_exceeding(scores, row, limits) | panel_exceeding(scores, row + 2, limits) << 32U;
        do {
#pragma GCC unroll 2
          for (int step = 0; step < 2; ++step) {
            points[size] = static_cast<int>(row * kFoldWidth) + std::countr_zero(mask);
            size += mask != 0 ? 1 : 0;
            mask &= mask - 1;
          }
        } while (mask != 0);
      }
    }
  }
  return size;
}

}  // namespace

const ByteKernels* byte_kernels() {
  static constexpr ByteKernels kAvx2{multiply_bytes, highest_peak, count_reaching, list_reaching};
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? &kAvx2 : nullptr;
}
#else
const ByteKernels* byte_kernels() { return nullptr; }
#endif

}  // namespace lnrsi

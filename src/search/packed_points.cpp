#include "search/packed_points.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/pages.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

/// Six rows by two vectors of sums fill the registers.
constexpr int kRowsAtOnce = 6;

using LaneBits __attribute__((vector_size(sizeof(Lanes)))) = int;

struct PanelRun {
  const float* values;
  const float* bases;
  const int* numbers;
  Index panels;
  Index dims;
  Scoring scoring;
};

enum class Term { product, squared_difference, squared_sum };

/// Sums a term over the features, for each row and each point of a panel.
template <int kRows, Term kTerm>
[[gnu::always_inline]] inline void sum_terms(const PanelRun& run, Index panel,
                                             const float* const* rows, Lanes (*out)[2]) {
  Lanes sums[kRows][2] = {};
  const Lanes* values = as_lanes(run.values + panel * run.dims * kPanelPoints);
  for (Index j = 0; j < run.dims; ++j, values += 2) {
#pragma GCC unroll 12
    for (int i = 0; i < 2 * kRows; ++i) {
      const float x = rows[i / 2][j];
      const Lanes& y = values[i % 2];
      if constexpr (kTerm == Term::product) sums[i / 2][i % 2] += x * y;
      if constexpr (kTerm == Term::squared_difference) sums[i / 2][i % 2] += (x - y) * (x - y);
      if constexpr (kTerm == Term::squared_sum) sums[i / 2][i % 2] += (x + y) * (x + y);
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < 2 * kRows; ++i) out[i / 2][i % 2] = sums[i / 2][i % 2];
}

template <int kRows>
[[gnu::always_inline]] inline void score_panel(const PanelRun& run, Index panel,
                                               const float* const* rows, Lanes (*scores)[2]) {
  const Lanes* const bases = as_lanes(run.bases + panel * kPanelPoints);
  if (run.scoring == Scoring::product) {
    constexpr int kAllButSign = std::numeric_limits<int>::max();
    sum_terms<kRows, Term::product>(run, panel, rows, scores);
#pragma GCC unroll 12
    for (int i = 0; i < 2 * kRows; ++i) {
      Lanes& score = scores[i / 2][i % 2];
      score = bases[i % 2] - (Lanes)((LaneBits)score & kAllButSign);
    }
    return;
  }
  sum_terms<kRows, Term::squared_difference>(run, panel, rows, scores);
  if (run.scoring == Scoring::both_signs) {
    Lanes mirrored[kRows][2];
    sum_terms<kRows, Term::squared_sum>(run, panel, rows, mirrored);
    for (int i = 0; i < 2 * kRows; ++i) {
      Lanes& score = scores[i / 2][i % 2];
      score = score < mirrored[i / 2][i % 2] ? score : mirrored[i / 2][i % 2];
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < 2 * kRows; ++i)
    scores[i / 2][i % 2] = bases[i % 2] + 0.5F * scores[i / 2][i % 2];
}

/// Rows go in pairs, whose 32 comparisons make one word of bits. Rows from `count` on are padding.
template <int kRows>
[[gnu::always_inline]] inline void offer_run(const PanelRun& run, const float* const* rows,
                                             Shortlist* const* lists, int count) {
  const LaneBits bit = {1, 2, 4, 8, 16, 32, 64, 128};
  for (Index panel = 0; panel < run.panels; ++panel) {
    Lanes scores[kRows][2];
    score_panel<kRows>(run, panel, rows, scores);
    unsigned hits[kRows / 2];
    unsigned any = 0;
#pragma GCC unroll 3
    for (int r = 0; r < kRows; r += 2) {
      const float upper = lists[r]->limit();
      const float lower = lists[r + 1]->limit();
      LaneBits bits = ((scores[r][0] <= upper) & bit) | ((scores[r][1] <= upper) & bit << 8) |
                      ((scores[r + 1][0] <= lower) & bit << 16) |
                      ((scores[r + 1][1] <= lower) & bit << 24);
      bits |= __builtin_shufflevector(bits, bits, 4, 5, 6, 7, 0, 1, 2, 3);
      bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1, 6, 7, 4, 5);
      hits[r / 2] = static_cast<unsigned>(bits[0]) | static_cast<unsigned>(bits[1]);
      any |= hits[r / 2];
    }
    if (any == 0) continue;
    if (count < kRows) hits[kRows / 2 - 1] &= 0xFFFFU;
    const auto* const flat = reinterpret_cast<const float*>(scores);
    for (int pair = 0; pair < kRows / 2; ++pair) {
      for (unsigned left = hits[pair]; left != 0; left &= left - 1) {
        const unsigned slot = 2 * kPanelPoints * pair + std::countr_zero(left);
        lists[slot / kPanelPoints]->offer(flat[slot],
                                          run.numbers[panel * kPanelPoints + slot % kPanelPoints]);
      }
    }
  }
}

LNRSI_VECTORISED void offer_to_rows(const PanelRun run, const float* const* rows,
                                    Shortlist* const* lists, int count) {
  if (count > 4) {
    offer_run<6>(run, rows, lists, count);
  } else if (count > 2) {
    offer_run<4>(run, rows, lists, count);
  } else {
    offer_run<2>(run, rows, lists, count);
  }
}

LNRSI_VECTORISED void score_rows(const PanelRun run, const float* const* rows, int count,
                                 float* out) {
  for (Index panel = 0; panel < run.panels; ++panel) {
    Lanes scores[kRowsAtOnce][2];
    score_panel<kRowsAtOnce>(run, panel, rows, scores);
    for (int r = 0; r < count; ++r) {
      Lanes* const target = as_lanes(out + (r * run.panels + panel) * kPanelPoints);
      target[0] = scores[r][0];
      target[1] = scores[r][1];
    }
  }
}

/// Calls task(first, count, pointers) on the listed rows, six at a time, padded with the last.
template <typename Task>
void for_row_groups(const MatrixF& rows, std::span<const int> listed, const Task& task) {
  for (Index first = 0; first < std::ssize(listed); first += kRowsAtOnce) {
    const int count = static_cast<int>(std::min<Index>(kRowsAtOnce, std::ssize(listed) - first));
    const float* pointers[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r) {
      pointers[r] = rows.row(listed[first + std::min(r, count - 1)]).data();
    }
    task(first, count, pointers);
  }
}

}  // namespace

PackedPoints::PackedPoints(Index panels, Index dims, Scoring scoring)
    : dims_(dims),
      scoring_(scoring),
      values_(on_huge_pages<VectorF>(panels * kPanelPoints * dims)),
      bases_(panels * kPanelPoints),
      numbers_(panels * kPanelPoints) {}

void PackedPoints::fill(Index first, const MatrixF& rows, std::span<const int> numbers) {
  for (Index done = 0; done < rows.rows(); done += kPanelPoints) {
    const Index slot = first * kPanelPoints + done;
    const Index count = std::min(kPanelPoints, rows.rows() - done);
    Eigen::Map<Eigen::Array<float, kPanelPoints, Eigen::Dynamic>> panel(
        values_.data() + slot * dims_, kPanelPoints, dims_);
    if (count < kPanelPoints) panel.setZero();
    panel.topRows(count) = rows.middleRows(done, count);
    auto bases = bases_.segment<kPanelPoints>(slot).array();
    bases.setZero();
    for (Index j = 0; scoring_ == Scoring::product && j < dims_; ++j)
      bases += 0.5F * panel.col(j).square();
    bases.tail(kPanelPoints - count) = std::numeric_limits<float>::infinity();
    std::copy_n(numbers.begin() + done, count, &numbers_[slot]);
  }
}

void PackedPoints::offer(Index first, Index end, const MatrixF& rows, std::span<const int> listed,
                         Shortlist* lists) const {
  const Index slot = first * kPanelPoints;
  const PanelRun run{values_.data() + slot * dims_,
                     &bases_.coeffRef(slot),
                     &numbers_.coeffRef(slot),
                     end - first,
                     dims_,
                     scoring_};
  for_row_groups(rows, listed, [&](Index start, int count, const float* const* pointers) {
    Shortlist* group[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r) group[r] = lists + listed[start + std::min(r, count - 1)];
    offer_to_rows(run, pointers, group, count);
  });
}

MatrixF PackedPoints::scores(const MatrixF& rows, std::span<const int> listed) const {
  const PanelRun run{values_.data(), bases_.data(), numbers_.data(), numbers_.size() / kPanelPoints,
                     dims_,          scoring_};
  MatrixF out(listed.size(), numbers_.size());
  for_row_groups(rows, listed, [&](Index start, int count, const float* const* pointers) {
    score_rows(run, pointers, count, out.row(start).data());
  });
  return out;
}

}  // namespace lnrsi

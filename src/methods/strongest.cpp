#include "methods/strongest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "affinity/affinity.hpp"
#include "runtime/job.hpp"
#include "runtime/text.hpp"
#include "runtime/vectorised.hpp"

namespace lnrsi {
namespace {

/// A graph with this many edges is cheap enough to keep whole.
constexpr Index kCheapEdges = 1U << 20U;
constexpr Index kKeptOneIn = 20;
/// A kept weight stands in the representation and twice in the affinity, which the cut copies.
constexpr double kBytesPerKeptWeight = 48;
constexpr float kRoundingWeight = 2e-6F;
constexpr Index kStrongestRows = 96;
/// Enough halvings of a threshold's range to exhaust a float's digits.
constexpr int kThresholdSteps = 24;

LNRSI_VECTORISED int count_larger(const float* row, Index n, float threshold) {
  int count = 0;
#pragma omp simd reduction(+ : count)
  for (Index j = 0; j < n; ++j) count += std::abs(row[j]) > threshold ? 1 : 0;
  return count;
}

/// Lists where the entries exceed the threshold in size, and returns how many do.
LNRSI_VECTORISED Index list_larger(const float* row, Index n, float threshold, int* places) {
  constexpr Index kRun = 32;
  Index size = 0;
  for (Index first = 0; first < n; first += kRun) {
    const float* const run = row + first;
    const auto length = static_cast<unsigned>(std::min(kRun, n - first));
    unsigned mask = 0;
#pragma omp simd reduction(| : mask)
    for (unsigned j = 0; j < length; ++j) {
      mask |= (std::abs(run[j]) > threshold ? 1U : 0U) << j;
    }
    for (; mask != 0; mask &= mask - 1) places[size++] = first + std::countr_zero(mask);
  }
  return size;
}

/// Picks the strongest entries of one row after another. Counting is vectorised and sorting is not,
/// so the threshold is found by bisection: roughly on the row, then exactly on what is left.
class StrongestPicker {
 public:
  explicit StrongestPicker(Index n) : columns_(n), values_(n) {}

  void pick(const float* row, Index n, Index count, int* columns, float* weights) {
    high_ = largest_size(row, n);
    low_ = kRoundingWeight * high_;
    narrow(row, n, count, 2 * count);
    const Index size = list_larger(row, n, low_, columns_.data());
    for (Index j = 0; j < size; ++j) values_[j] = row[columns_[j]];
    narrow(values_.data(), size, count, count);
    // Between the bounds the entries are equal but for rounding, and the first ones are taken.
    Index ties = count - count_larger(values_.data(), size, high_);
    Index kept = 0;
    for (Index j = 0; j < size && kept < count; ++j) {
      const float strength = std::abs(values_[j]);
      const Index sure = strength > high_ ? 1 : 0;
      const Index tied = (strength > low_ ? 1 : 0) - sure;
      columns[kept] = columns_[j];
      weights[kept] = values_[j];
      kept += sure + (ties > 0 ? tied : 0);
      ties -= tied;
    }
    std::fill(weights + kept, weights + count, 0.0F);
  }

 private:
  /// Closes the bounds on the count-th size, until at most `enough` entries exceed the lower one.
  void narrow(const float* values, Index size, Index count, Index enough) {
    Index above_low = count_larger(values, size, low_);
    for (int step = 0; step < kThresholdSteps && above_low > enough; ++step) {
      const float middle = (low_ + high_) / 2;
      const Index above = count_larger(values, size, middle);
      (above >= count ? low_ : high_) = middle;
      if (above >= count) above_low = above;
    }
  }

  float low_ = 0;
  float high_ = 0;
  std::vector<int> columns_;
  std::vector<float> values_;
};

}  // namespace

LNRSI_VECTORISED float largest_size(const float* row, Index n) {
  float largest = 0;
#pragma omp simd reduction(max : largest)
  for (Index j = 0; j < n; ++j) largest = std::abs(row[j]) > largest ? std::abs(row[j]) : largest;
  return largest;
}

Index kept_weights(const MethodInput& input, std::string_view method, Summary& summary,
                   double other_bytes) {
  const Index n = input.points.rows();
  const Index others = input.parameters.neighbours.value_or(
      std::min(n - 1, std::max(kCheapEdges / n, n / kKeptOneIn)));
  require_memory(other_bytes + kBytesPerKeptWeight * static_cast<double>(n * (others + 1)),
                 text(method, " on ", n, " points"),
                 other_bytes > 0
                     ? "leave solver, low-rank and loss at auto, which needs nothing n x n"
                     : "use the default method, lnrsi, or keep fewer weights with neighbours");
  summary.set("neighbours", std::int64_t{others});
  return others + 1;
}

Graph strongest_weights(Index n, Index count, const RowSource& source) {
  RowMatrix<int> columns(n, count);
  MatrixF weights(n, count);
  parallel_blocks(n, kStrongestRows, [&](Index first, Index rows) {
    MatrixF block(rows, n);
    source(first, block);
    StrongestPicker picker(n);
    for (Index i = 0; i < rows; ++i) {
      picker.pick(block.row(i).data(), n, count, columns.row(first + i).data(),
                  weights.row(first + i).data());
    }
  });
  return graph_from_rows(columns, weights);
}

Graph strongest_products(const Matrix& left, const Matrix& right, Index count) {
  const MatrixF rows = left.cast<float>();
  const MatrixF columns = right.cast<float>();
  return strongest_weights(rows.rows(), count, [&](Index first, MatrixF& block) {
    multiply(rows.middleRows(first, block.rows()), Op::plain, columns, Op::transposed, block);
  });
}

LearnedGraph with_plain_affinity(Graph&& representation) {
  // Eigen's sparse matrices are copied when moved.
  LearnedGraph graphs{Graph(), symmetrised(representation)};
  graphs.representation.swap(representation);
  return graphs;
}

LearnedGraph with_balanced_affinity(Graph&& representation) {
  Graph balanced = representation;
  for (Index i = 0; i < balanced.rows(); ++i) {
    const int* const bounds = balanced.outerIndexPtr() + i;
    Eigen::Map<VectorF> row(balanced.valuePtr() + bounds[0], bounds[1] - bounds[0]);
    row /= largest_size(row.data(), row.size());
  }
  LearnedGraph graphs = with_plain_affinity(std::move(balanced));
  graphs.representation.swap(representation);
  return graphs;
}

}  // namespace lnrsi

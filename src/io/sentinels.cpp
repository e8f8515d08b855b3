#include "io/sentinels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

constexpr Index kValuesPerScan = 1U << 20U;
/// A positive code may also be a large count, so it must recur, and be far in each column.
constexpr Index kRepeatsOfPositiveCode = 3;
/// From here down, a code need occur only once.
constexpr double kLoneCode = -99;

/// Sorted. They are compared as floats, in which a file may have stored them.
const std::vector<float>& usual_codes() {
  static const std::vector<float> codes = [] {
    std::vector<float> all{99,
                           777,
                           888,
                           999,
                           7777,
                           8888,
                           9999,
                           99999,
                           999999,
                           9999999,
                           99.9,
                           99.99,
                           999.9,
                           999.99,
                           9999.9,
                           9999.99,
                           32767,
                           65535,
                           1e20,
                           1e30,
                           1e32,
                           1e35,
                           1e36,
                           1e37,
                           1e38,
                           3.4e38,
                           9.96921e36,  // NetCDF's default.
                           std::numeric_limits<float>::max(),
                           2147483648.,
                           4294967295.,
                           99999999.,
                           999999999.};
    const std::size_t positive = all.size();
    for (std::size_t i = 0; i < positive; ++i) all.push_back(-all[i]);
    all.insert(all.end(), {-9, -32768});
    std::ranges::sort(all);
    return all;
  }();
  return codes;
}

bool is_code(double value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  if (!(std::abs(value) <= kLargest)) return std::abs(value) == std::numeric_limits<double>::max();
  return std::abs(value) >= 9 &&
         std::ranges::binary_search(usual_codes(), static_cast<float>(value));
}

/// The features whose least or greatest value is a code.
template <typename Scalar>
std::vector<Index> suspect_features(const RowMatrix<Scalar>& stored, bool transposed) {
  constexpr Scalar kInfinity = std::numeric_limits<Scalar>::infinity();
  const Index features = transposed ? stored.rows() : stored.cols();
  const Index tasks =
      transposed ? 1 : std::min<Index>(thread_count(), 1 + stored.size() / kValuesPerScan);
  RowMatrix<Scalar> lows = RowMatrix<Scalar>::Constant(tasks, features, kInfinity);
  RowMatrix<Scalar> highs = -lows;
  const Index step =
      transposed ? 1 + kValuesPerScan / stored.cols() : pieces_for(stored.rows(), tasks);
  parallel_blocks(stored.rows(), step, [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) {
      const Scalar* const values = &stored(row, 0);
      if (transposed) {
        lows(row) = stored.row(row).template minCoeff<Eigen::PropagateNumbers>();
        highs(row) = stored.row(row).template maxCoeff<Eigen::PropagateNumbers>();
        continue;
      }
      Scalar* const low = &lows(first / step, 0);
      Scalar* const high = &highs(first / step, 0);
#pragma omp simd
      for (Index j = 0; j < features; ++j) {
        low[j] = values[j] < low[j] ? values[j] : low[j];
        high[j] = values[j] > high[j] ? values[j] : high[j];
      }
    }
  });
  std::vector<Index> suspects;
  for (Index j = 0; j < features; ++j) {
    if (is_code(lows.col(j).minCoeff()) || is_code(highs.col(j).maxCoeff())) suspects.push_back(j);
  }
  return suspects;
}

/// One feature's codes, and the range of its other values.
struct CodeTally {
  std::map<double, Index> codes;
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add(double value) {
    if (value >= low && value <= high) return;
    if (is_code(value)) return (void)++codes[value];
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }

  [[nodiscard]] bool is_outside(double code) const { return code < low || code > high; }

  [[nodiscard]] bool is_far(double code, Index count) const {
    // Without other values to compare it with, as in a single row, only a few codes are plain.
    if (low >= high) return code == -999 || code == -9999 || code == -99999;
    if (code <= kLoneCode) return low >= 0 || low - code > high - low;
    return count >= kRepeatsOfPositiveCode && std::max(low - code, code - high) > high - low;
  }
};

}  // namespace

std::vector<double> mark_sentinels(Dataset& dense) {
  std::vector<double> found;
  const auto mark = [&](auto& stored) {
    const auto cell = [&](Index i, Index j) -> auto& {
      return dense.transposed ? stored(j, i) : stored(i, j);
    };
    const Index n = dense.points().rows();
    std::vector<Index> suspects = suspect_features(stored, dense.transposed);
    std::erase_if(suspects, [&](Index j) {
      return !dense.categories.empty() && !dense.categories[j].empty();
    });
    std::vector<CodeTally> tallies(suspects.size());
    const auto visit_cells = [&](const auto& visit) {
      for (Index i = 0; i < n && !suspects.empty(); ++i) {
        if (i % 1024 == 0) check_interrupt();
        for (std::size_t s = 0; s < suspects.size(); ++s) visit(cell(i, suspects[s]), tallies[s]);
      }
    };
    visit_cells([](double value, CodeTally& tally) { tally.add(value); });
    std::map<double, Index> lead_of_far;
    for (const CodeTally& tally : tallies) {
      for (const auto& [code, count] : tally.codes) {
        lead_of_far[code] += tally.is_far(code, count) ? count
                             : tally.low < tally.high  ? -count
                                                       : 0;
      }
    }
    std::erase_if(lead_of_far, [](const auto& entry) { return entry.second <= 0; });
    if (lead_of_far.empty()) return;
    constexpr double kLeastSureCode = 9999;
    std::map<double, Index> marked;
    visit_cells([&](auto& value, CodeTally& tally) {
      if (!tally.is_outside(value) || !lead_of_far.contains(value)) return;
      const bool may_be_data = value > kLoneCode && value < kLeastSureCode;
      if (may_be_data && !tally.is_far(value, kRepeatsOfPositiveCode)) return;
      ++marked[value];
      value = NAN;
    });
    for (const auto& [code, count] : marked) {
      found.push_back(code);
      dense.notes.push_back(
          text("the value ", code, ", in ", count, count == 1 ? " cell" : " cells",
               ", is far from the others, so it is taken as missing, as with --missing ", code,
               "; --missing none keeps it"));
    }
  };
  std::visit(mark, dense.values);
  return found;
}

}  // namespace lnrsi::io

#include "solvers/screen.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <utility>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/vectorised.hpp"
#include "linalg/listed_products.hpp"
#include "linalg/scaling.hpp"

namespace lnrsi {
namespace {

/// A tile of products stays in the cache until it has been looked through.
constexpr Index kScreenedTile = 320;
constexpr Index kShrunkRows = 1024;
constexpr unsigned kScreenedRun = 32;
/// So few are picked faster by a heap.
constexpr Index kMostHeaped = 8;

/// Lists where the values reach `least` in size, and returns how many do. They fill whole runs.
LNRSI_VECTORISED int list_steep(const float* values, Index count, float least, int* places) {
  int size = 0;
  for (int first = 0; first < count; first += kScreenedRun) {
    const float* const run = values + first;
    unsigned mask = 0;
#pragma omp simd reduction(| : mask)
    for (unsigned j = 0; j < kScreenedRun; ++j) mask |= (std::abs(run[j]) >= least ? 1U : 0U) << j;
    for (; mask != 0; mask &= mask - 1) places[size++] = first + std::countr_zero(mask);
  }
  return size;
}

/// The points that may still be among one row's steepest.
struct Finalists {
  Index count;
  float least;
  std::vector<std::pair<float, int>> entries;

  /// Drops all but the `count` steepest, and those within rounding of them.
  void narrow(float rounding) {
    if (std::ssize(entries) <= count) return;
    const auto size = &std::pair<float, int>::first;
    if (count <= kMostHeaped) {
      std::ranges::partial_sort(entries, entries.begin() + count, std::greater(), size);
    } else {
      std::ranges::nth_element(entries, entries.begin() + count - 1, std::greater(), size);
    }
    least = std::max(least, entries[count - 1].first - 2 * rounding);
    std::erase_if(entries, [&](const auto& entry) { return entry.first < least; });
  }
};

MatrixF shrunk(const Matrix& points, double length) {
  auto atoms = on_huge_pages<MatrixF>(points.rows(), points.cols());
  parallel_each(points.rows(), kShrunkRows,
                [&](Index i) { atoms.row(i) = (points.row(i) / length).cast<float>(); });
  return atoms;
}

}  // namespace

// The error of a product of unit rows is at most half an epsilon for each term.
SlopeScreen::SlopeScreen(const Matrix& points)
    : longest_(std::max(points.rowwise().norm().maxCoeff(), std::numeric_limits<double>::min())),
      atoms_(shrunk(points, longest_)),
      rounding_(std::numeric_limits<float>::epsilon() * static_cast<float>(points.cols() + 4)),
      bytes_(view_rows(atoms_)) {}

std::vector<std::vector<int>> SlopeScreen::steepest(const ConstRef<double>& gradients,
                                                    std::vector<SteepestQuery> queries) const {
  MatrixF directions(gradients.rows(), gradients.cols());
  for (Index row = 0; row < directions.rows(); ++row) {
    const double length =
        std::max(length_of(gradients.row(row)), std::numeric_limits<double>::min());
    directions.row(row) = (gradients.row(row) * (1 / length)).cast<float>();
    queries[row].floor = std::min(2.0, queries[row].floor / longest_ / length);
  }
  std::vector<ByteScreen::Answer> answers = bytes_.steepest(directions, queries);
  std::vector<Index> unanswered;
  for (Index row = 0; row < directions.rows(); ++row) {
    if (answers[row] && queries[row].count == 1) keep_steepest(&directions(row, 0), *answers[row]);
    if (answers[row]) continue;
    queries[unanswered.size()] = queries[row];
    unanswered.push_back(row);
  }
  auto late = steepest_in_float(directions(unanswered, Eigen::all),
                                std::span(queries).first(unanswered.size()));
  std::vector<std::vector<int>> found;
  found.reserve(answers.size());
  for (auto next = late.begin(); ByteScreen::Answer& answer : answers) {
    found.push_back(std::move(answer ? *answer : *next++));
  }
  return found;
}

void SlopeScreen::keep_steepest(const float* direction, std::vector<int>& points) const {
  if (points.size() < 2) return;
  VectorF products(points.size());
  prefetch_rows(atoms_, points);
  listed_products(direction, atoms_, points, products.data());
  const float least = products.cwiseAbs().maxCoeff() - 2 * rounding_;
  std::size_t kept = 0;
  for (Index i = 0; i < products.size(); ++i) {
    points[kept] = points[i];
    kept += std::abs(products[i]) >= least ? 1 : 0;
  }
  points.resize(kept);
}

std::vector<std::vector<int>> SlopeScreen::steepest_in_float(
    const MatrixF& directions, std::span<const SteepestQuery> queries) const {
  if (queries.empty()) return {};
  std::vector<Finalists> lists;
  lists.reserve(queries.size());
  for (const SteepestQuery& query : queries) {
    lists.push_back({query.count, static_cast<float>(query.floor) - rounding_});
  }
  MatrixF tile(directions.rows(), kScreenedTile);
  int places[kScreenedTile];
  std::vector<Index> narrow_at(lists.size());
  for (Index first = 0; first < atoms_.rows(); first += kScreenedTile) {
    const Index count = std::min(kScreenedTile, atoms_.rows() - first);
    multiply(directions, Op::plain, atoms_.middleRows(first, count), Op::transposed,
             tile.leftCols(count));
    tile.rightCols(kScreenedTile - count).setConstant(NAN);
    for (Index row = 0; row < tile.rows(); ++row) {
      const auto exclude = [&](Index point) {
        if (point >= first && point < first + count) tile(row, point - first) = NAN;
      };
      exclude(queries[row].point);
      std::ranges::for_each(queries[row].partners, exclude);
      Finalists& list = lists[row];
      for (const int at : std::span(places, list_steep(&tile(row, 0), count, list.least, places))) {
        list.entries.emplace_back(std::abs(tile(row, at)), first + at);
      }
      // Waiting for the list to double keeps the work linear, even among many ties.
      if (std::ssize(list.entries) <= narrow_at[row]) continue;
      list.narrow(rounding_);
      narrow_at[row] = 2 * std::max(list.count, std::ssize(list.entries));
    }
  }
  std::vector<std::vector<int>> found(lists.size());
  for (std::size_t row = 0; row < lists.size(); ++row) {
    lists[row].narrow(rounding_);
    for (const auto& entry : lists[row].entries) found[row].push_back(entry.second);
  }
  return found;
}

}  // namespace lnrsi

#include "search/cell_store.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "base/vectorised.hpp"
#include "linalg/listed_products.hpp"

namespace lnrsi {
namespace {

constexpr Index kCellsPerFill = 8;
constexpr Index kCachedFloats = 32768;
constexpr Index kMostPanelsPerRun = 16;

std::vector<Index> first_panels(const CellMembers& members) {
  std::vector<Index> first{0};
  for (const auto& cell : members) first.push_back(first.back() + panels_for(std::ssize(cell)));
  return first;
}

/// Returns the mean squared distance to the centre.
float find_centre(MatrixF rows, bool ignore_sign, Eigen::Ref<Eigen::RowVectorXf> centre) {
  centre.setZero();
  for (auto row : rows.rowwise()) {
    if (ignore_sign && row.dot(centre) < 0) row *= -1;
    centre += row;
  }
  const auto count = static_cast<float>(rows.rows());
  centre /= ignore_sign && centre.norm() > 0 ? centre.norm() : count;
  rows.rowwise() -= centre;
  return rows.squaredNorm() / count;
}

CellMembers consecutive_runs(const RowsView& points) {
  const Index panel_floats = kPanelPoints * std::max<Index>(1, points.cols());
  const Index length =
      kPanelPoints * std::clamp<Index>(kCachedFloats / panel_floats, 1, kMostPanelsPerRun);
  CellMembers runs;
  for (Index first = 0; first < points.rows(); first += length) {
    runs.push_back(row_range(first, std::min(length, points.rows() - first)));
  }
  return runs;
}

LNRSI_VECTORISED void offer_products(std::span<const int> points, const float* products,
                                     const float* bases, Shortlist& list) {
  for (const int point : points) list.offer(bases[point] - std::abs(*products++), point);
}

}  // namespace

CellStore::CellStore(const RowsView& points, DistanceKernel kernel, const CellMembers& members)
    : points(points),
      kernel(kernel),
      first_panel(first_panels(members)),
      panels(first_panel.back(), points.cols(), kernel.scoring),
      cell_of_point(points.rows()),
      centres(cells(), points.cols()),
      spreads(cells()) {
  parallel_each(cells(), kCellsPerFill, [&](Index cell) {
    MatrixF placed = kernel.place(points, members[cell]);
    panels.fill(first_panel[cell], placed, members[cell]);
    spreads[cell] = find_centre(std::move(placed), kernel.ignore_sign, centres.row(cell));
    for (const int point : members[cell]) cell_of_point[point] = static_cast<int>(cell);
  });
}

CellStore::CellStore(const RowsView& points, DistanceKernel kernel)
    : CellStore(points, kernel, consecutive_runs(points)) {}

std::vector<int> row_range(Index first, Index count) {
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

QueryBatch::QueryBatch(const CellStore& store, const Queries& queries, std::span<const int> answers,
                       int tracked)
    : store_(store),
      answers_(answers),
      visitors_(answers.size()),
      squared_radii_(answers.size(), kUnknownRadius) {
  std::vector<int> rows;
  rows.reserve(answers.size());
  for (const int answer : answers) rows.push_back(queries.rows[answer]);
  placed_ = store.kernel.place(queries.source, rows);
  const VectorF offsets = store.kernel.offsets(placed_);
  lists_.reserve(rows.size());
  for (Index q = 0; q < placed_.rows(); ++q) {
    lists_.emplace_back(store.points, store.kernel, queries.source.row(rows[q]).data(), offsets[q],
                        queries.own ? rows[q] : -1, tracked);
  }
}

void QueryBatch::offer_cell(Index cell, int visitors) {
  check_interrupt();
  const Index first = store_.first_panel[cell];
  const int first_point = store_.panels.first_number(first);
  const auto end = std::remove_if(visitors_.begin(), visitors_.begin() + visitors, [&](int query) {
    return !lists_[query].could_take(first_point);
  });
  const std::span<const int> takers(visitors_.begin(), end);
  store_.panels.offer(first, store_.first_panel[cell + 1], placed_, takers, lists_.data());
  for (const int query : takers) {
    if (lists_[query].is_full()) squared_radii_[query] = lists_[query].squared_radius();
  }
}

void QueryBatch::offer_listed(int query, std::span<const int> points, const VectorF& bases) {
  products_.resize(points.size());
  listed_products(&placed_(query, 0), store_.points, points, products_.data());
  offer_products(points, products_.data(), bases.data(), lists_[query]);
}

void QueryBatch::write(Neighbours& found) {
  lists_[0].finish();
  for (std::size_t q = 0; q < lists_.size(); ++q) {
    if (q + 1 < lists_.size()) lists_[q + 1].finish();
    lists_[q].write(static_cast<int>(found.indices.cols()), found.indices.row(answers_[q]).data(),
                    found.distances.row(answers_[q]).data());
  }
}

Neighbours blank_answers(const Queries& queries) {
  const Index count = std::ssize(queries.rows);
  const double bytes = 8.0 * count * queries.wanted;
  // Reading the limit takes longer than a small search.
  if (bytes > 1e6) {
    require_memory(bytes, text("listing ", queries.wanted, " neighbours of ", count, " points"),
                   "ask for fewer neighbours");
  }
  return {on_huge_pages<RowMatrix<int>>(count, queries.wanted),
          on_huge_pages<MatrixF>(count, queries.wanted)};
}

}  // namespace lnrsi

#include "neighbours/cell_store.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/job.hpp"
#include "runtime/pages.hpp"
#include "runtime/text.hpp"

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

}  // namespace

CellStore::CellStore(const RowsView& points, Ruler ruler, const CellMembers& members)
    : points(points),
      ruler(ruler),
      first_panel(first_panels(members)),
      panels(first_panel.back(), points.cols(), ruler.scoring),
      cell_of_point(points.rows()),
      centres(cells(), points.cols()),
      spreads(cells()) {
  parallel_blocks(cells(), kCellsPerFill, [&](Index first, Index count) {
    for (Index cell = first; cell < first + count; ++cell) {
      MatrixF placed = ruler.place(points, members[cell]);
      panels.fill(first_panel[cell], placed, members[cell]);
      spreads[cell] = find_centre(std::move(placed), ruler.ignore_sign, centres.row(cell));
      for (const int point : members[cell]) cell_of_point[point] = static_cast<int>(cell);
    }
  });
}

CellStore::CellStore(const RowsView& points, Ruler ruler)
    : CellStore(points, ruler, consecutive_runs(points)) {}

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
  placed_ = store.ruler.place(queries.source, rows);
  const VectorF offsets = store.ruler.offsets(placed_);
  lists_.reserve(rows.size());
  for (Index q = 0; q < placed_.rows(); ++q) {
    lists_.emplace_back(store.points, store.ruler, queries.source.row(rows[q]).data(), offsets[q],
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

RowMatrix<int> nearest_others(const CellStore& store, std::vector<int> rows, Index count) {
  const int others = static_cast<int>(std::min(count, store.points.rows() - 1));
  return search_all_cells(store, {store.points, std::move(rows), true, others}).indices;
}

Neighbours search_all_cells(const CellStore& store, const Queries& queries) {
  Neighbours found = blank_answers(queries);
  if (queries.wanted == 0) return found;
  parallel_blocks(found.indices.rows(), kQueriesPerSweep, [&](Index first, Index count) {
    const std::vector<int> answers = row_range(first, count);
    QueryBatch batch(store, queries, answers, queries.wanted);
    // In sorted data the queries' own cell holds good neighbours, which spare work on the rest.
    const Index start = queries.own ? store.cell_of_point[queries.rows[first]] : 0;
    for (Index step = 0; step < store.cells(); ++step) {
      batch.visit((start + step) % store.cells(), [](int, float) { return true; });
    }
    batch.write(found);
  });
  return found;
}

}  // namespace lnrsi

#include "neighbours/cell_store.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/job.hpp"
#include "runtime/text.hpp"

namespace lnrsi {
namespace {

constexpr Index kQueriesPerSweep = 48;
constexpr Index kCellsPerFill = 8;

std::vector<Index> first_panels(const std::vector<std::vector<int>>& members) {
  std::vector<Index> first{0};
  for (const auto& cell : members) first.push_back(first.back() + panels_for(std::ssize(cell)));
  return first;
}

}  // namespace

CellStore::CellStore(const RowsView& points, Frame frame,
                     const std::vector<std::vector<int>>& members)
    : points(points),
      frame(std::move(frame)),
      first_panel(first_panels(members)),
      panels(first_panel.back(), points.cols(), this->frame.ignore_sign),
      cell_of_point(points.rows()) {
  parallel_blocks(cells(), kCellsPerFill, [&](Index first, Index count) {
    for (Index cell = first; cell < first + count; ++cell) {
      panels.fill(first_panel[cell], this->frame.place(points, members[cell]), members[cell]);
      for (const int point : members[cell]) cell_of_point[point] = static_cast<int>(cell);
    }
  });
}

std::vector<int> row_range(Index first, Index count) {
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

QueryBatch::QueryBatch(const CellStore& store, const Queries& queries, std::span<const int> answers,
                       int tracked)
    : store_(store), answers_(answers), visitors_(answers.size()) {
  std::vector<int> rows;
  rows.reserve(answers.size());
  for (const int answer : answers) rows.push_back(queries.rows[answer]);
  placed_ = store.frame.place(queries.source, rows);
  lists_.reserve(rows.size());
  for (Index q = 0; q < placed_.rows(); ++q) {
    // A plain loop, because Eigen's order of addition depends on the row's alignment.
    float square = 0;
    for (const float value : placed_.row(q)) square += value * value;
    lists_.emplace_back(store.points, store.frame, queries.source.row(rows[q]).data(), square,
                        queries.own ? rows[q] : -1, tracked);
  }
}

void QueryBatch::offer_cell(Index cell, int visitors) {
  check_interrupt();
  store_.panels.offer(store_.first_panel[cell], store_.first_panel[cell + 1], placed_,
                      std::span(visitors_).first(visitors), lists_.data());
}

void QueryBatch::write(Neighbours& found) {
  for (std::size_t q = 0; q < lists_.size(); ++q) {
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
  return {RowMatrix<int>(count, queries.wanted), MatrixF(count, queries.wanted)};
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
      batch.visit((start + step) % store.cells(), [](int) { return true; });
    }
    batch.write(found);
  });
  return found;
}

}  // namespace lnrsi

#include "neighbours/probe.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "neighbours/partition.hpp"
#include "runtime/job.hpp"
#include "runtime/random.hpp"

namespace lnrsi {
namespace {

constexpr Index kCalibrationQueries = 192;
/// The search radius is the distance to at least this many neighbours, which makes it steady.
constexpr int kRadiusNeighbours = 16;
/// The shares of the sample's true neighbours that the margin, and the cells considered, cover.
constexpr double kMarginRecall = 0.99;
constexpr double kReachRecall = 0.997;
/// Considering a cell costs little, so more are than the sample needs. The upper limit keeps the
/// time linear in n on data without structure.
constexpr Index kLeastReach = 32;
constexpr Index kMostReach = 512;
constexpr double kSpareReach = 1.5;
/// Asking for more neighbours than this widens the reach in proportion.
constexpr Index kNeighboursPerReach = 48;
constexpr Index kMostQueriesPerProbe = 256;
constexpr Index kQueriesPerHoming = 1 << 14;

template <typename Value>
Value quantile_of(std::vector<Value> values, double share) {
  const auto at = values.begin() + static_cast<Index>(share * (values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

Metric metric_of(const Frame& frame) {
  return frame.ignore_sign ? Metric::angular : Metric::euclidean;
}

}  // namespace

Prober::Prober(const CellStore& store, MatrixF centres, std::uint64_t seed)
    : store_(store),
      centres_(std::move(centres)),
      centre_squares_(centres_.rowwise().squaredNorm()),
      centre_store_(view_rows(centres_), Frame(view_rows(centres_), metric_of(store.frame)),
                    consecutive_cells(view_rows(centres_)).members) {
  calibrate(seed);
}

RowMatrix<int> Prober::cells_around(Index count) const {
  const int others = static_cast<int>(std::min(count, store_.cells() - 1));
  return search_all_cells(centre_store_,
                          {centre_store_.points, row_range(0, store_.cells()), true, others})
      .indices;
}

MatrixF Prober::centre_distances(std::span<const int> cells, const MatrixF& placed) const {
  Panels panels(panels_for(placed.rows()), placed.cols(), store_.frame.ignore_sign);
  panels.fill(0, placed, row_range(0, placed.rows()));
  MatrixF distances = panels.scores(centres_, cells);
  for (Index c = 0; c < distances.rows(); ++c) {
    const float square = centre_squares_[cells[c]];
    float* const row = distances.row(c).data();
#pragma omp simd
    for (Index q = 0; q < distances.cols(); ++q) row[q] = std::sqrt(std::abs(2 * row[q] + square));
  }
  return distances;
}

void Prober::calibrate(std::uint64_t seed) {
  const std::vector<Index> drawn = Random(seed).sample(store_.points.rows(), kCalibrationQueries);
  const Queries sample{store_.points, {drawn.begin(), drawn.end()}, true, kRadiusNeighbours};
  const Neighbours truth = search_all_cells(store_, sample);
  const Index count = truth.indices.rows();
  const std::vector<int> all_cells = row_range(0, store_.cells());
  const std::vector<int> homes = home_cells(sample);
  const MatrixF placed = store_.frame.place(store_.points, sample.rows);
  const MatrixF home_centres = Points(centres_).copy<float>({homes.begin(), homes.end()});

  // For each true neighbour, the margin and the reach that would just find it.
  std::vector<float> margins(truth.indices.size());
  std::vector<Index> reaches(margins.size());
  MatrixF cell_margins(count, store_.cells());
  parallel_blocks(count, kPanelPoints, [&](Index first, Index rows) {
    const MatrixF to_query = centre_distances(all_cells, placed.middleRows(first, rows));
    const MatrixF to_home = centre_distances(all_cells, home_centres.middleRows(first, rows));
    for (Index q = first; q < first + rows; ++q) {
      const VectorF distances = to_query.col(q - first);
      const VectorF spacings = to_home.col(q - first);
      const float radius =
          std::hypot(store_.frame.scale * truth.distances(q, kRadiusNeighbours - 1),
                     std::sqrt(store_.frame.rounding) * placed.row(q).norm() + 1e-18F);
      cell_margins.row(q) = (distances.array() - distances.minCoeff()) / radius;
      cell_margins(q, homes[q]) = 0;
      for (Index j = 0; j < kRadiusNeighbours; ++j) {
        const int cell = store_.cell_of_point[truth.indices(q, j)];
        margins[q * kRadiusNeighbours + j] = cell_margins(q, cell);
        reaches[q * kRadiusNeighbours + j] = (spacings.array() < spacings[cell]).count();
      }
    }
  });
  margin_ = quantile_of(margins, kMarginRecall);
  around_ =
      cells_around(std::clamp(static_cast<Index>(kSpareReach * quantile_of(reaches, kReachRecall)),
                              kLeastReach, kMostReach));

  for (std::size_t i = 0; i < margins.size(); ++i) {
    if (margins[i] <= margin_ && reaches[i] <= around_.cols()) recall_ += 1.0 / margins.size();
  }
  for (Index q = 0; q < count; ++q) {
    for (const int cell : around_.row(homes[q])) {
      if (cell_margins(q, cell) > margin_) continue;
      visited_share_ += store_.first_panel[cell + 1] - store_.first_panel[cell];
    }
  }
  visited_share_ /= count * store_.first_panel.back();
}

std::vector<int> Prober::home_cells(const Queries& queries) const {
  const Index total = std::ssize(queries.rows);
  std::vector<int> homes(total);
  if (queries.own) {
    for (Index q = 0; q < total; ++q) homes[q] = store_.cell_of_point[queries.rows[q]];
    return homes;
  }
  for (Index first = 0; first < total; first += kQueriesPerHoming) {
    const Index count = std::min(kQueriesPerHoming, total - first);
    const MatrixF placed =
        store_.frame.place(queries.source, std::span(queries.rows).subspan(first, count));
    const Neighbours nearest =
        search_all_cells(centre_store_, {view_rows(placed), row_range(0, count), false, 1});
    std::copy_n(nearest.indices.data(), count, &homes[first]);
  }
  return homes;
}

void Prober::probe(QueryBatch& batch, const std::vector<int>& cells) const {
  const Index count = batch.placed().rows();
  const MatrixF distances = centre_distances(cells, batch.placed());
  Eigen::RowVectorXf closest = distances.row(0);
  for (Index c = 1; c < distances.rows(); ++c) closest = closest.cwiseMin(distances.row(c));

  batch.visit(cells[0], [](int) { return true; });
  const float squared_margin = margin_ * margin_;
  for (Index c = 1; c < distances.rows(); ++c) {
    batch.visit(cells[c], [&](int q) {
      const float excess = distances(c, q) - closest[q];
      const Shortlist& list = batch.list(q);
      return !list.is_full() || excess * excess <= squared_margin * list.squared_radius();
    });
  }
  // Cells can be so small that all those around hold too few points.
  const auto is_short = [&](int q) { return !batch.list(q).is_full(); };
  if (std::ranges::none_of(row_range(0, count), is_short)) return;
  for (int cell = 0; cell < store_.cells(); ++cell) {
    if (std::ranges::find(cells, cell) == cells.end()) batch.visit(cell, is_short);
  }
}

Neighbours Prober::search(const Queries& queries) const {
  Neighbours found = blank_answers(queries);
  if (queries.wanted == 0) return found;
  RowMatrix<int> wider;
  if (queries.wanted > kNeighboursPerReach) {
    wider = cells_around(around_.cols() * queries.wanted / kNeighboursPerReach);
  }
  const RowMatrix<int>& around = wider.size() > 0 ? wider : around_;

  const auto by_home = positions_by_label(home_cells(queries), store_.cells());
  std::vector<std::pair<int, std::span<const int>>> tasks;
  for (int home = 0; home < store_.cells(); ++home) {
    for (std::span<const int> left = by_home[home]; !left.empty();) {
      const Index count = std::min(kMostQueriesPerProbe, std::ssize(left));
      tasks.emplace_back(home, left.first(count));
      left = left.subspan(count);
    }
  }
  parallel_for(std::ssize(tasks), [&](Index task) {
    const auto& [home, answers] = tasks[task];
    std::vector<int> cells{home};
    for (const int cell : around.row(home)) cells.push_back(cell);
    QueryBatch batch(store_, queries, answers, std::max(queries.wanted, kRadiusNeighbours));
    probe(batch, cells);
    batch.write(found);
  });
  return found;
}

}  // namespace lnrsi

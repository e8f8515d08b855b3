#include "search/ivf_search.hpp"

#include <algorithm>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/quantile.hpp"
#include "search/exact_search.hpp"

namespace lnrsi {
namespace {

constexpr Index kCalibrationQueries = 4 * kQueriesPerSweep;
/// The search radius is the distance to at least this many neighbours, which makes it steady.
constexpr int kRadiusNeighbours = 16;
/// The shares of the sample's true neighbours that the margin, and the cells considered, cover.
constexpr double kMarginRecall = 0.99;
constexpr double kReachRecall = 0.997;
constexpr float kLeastMargin = 0.1F;
/// A wide cell reaches towards the query, and a query far from every centre must look farther.
constexpr float kSpreadAllowance = 0.75F;
constexpr float kClosestAllowance = 0.5F;
/// Considering a cell costs little, so more are than the sample needs. The upper limit keeps the
/// time linear in n on data without structure, where a near point is as good as the nearest. It
/// is higher while all the points together have no more than kReachOfAll.
constexpr Index kLeastReach = 32;
constexpr Index kMostReachOfMany = 64;
constexpr Index kMostReach = 512;
constexpr Index kReachOfAll = 12'000'000;
constexpr double kSpareReach = 1.5;
/// Asking for more neighbours than this widens the reach in proportion.
constexpr Index kNeighboursPerReach = 48;
constexpr Index kMostQueriesPerProbe = 256;
constexpr Index kQueriesPerHoming = 16384;

}  // namespace

Queries calibration_sample(const RowsView& points, std::uint64_t seed) {
  const std::vector<Index> drawn = Random(seed).sample(points.rows(), kCalibrationQueries);
  return {points, {drawn.begin(), drawn.end()}, true, kRadiusNeighbours};
}

IvfSearch::IvfSearch(const CellStore& store, const Queries& sample, const Neighbours& truth)
    : store_(store),
      centre_offsets_(store.kernel.offsets(store.centres)),
      centre_store_(view_rows(store.centres),
                    DistanceKernel(view_rows(store.centres), store.kernel.ignore_sign)) {
  calibrate(sample, truth);
}

MatrixF IvfSearch::centre_distances(std::span<const int> cells, const MatrixF& placed) const {
  PackedPoints panels(panels_for(placed.rows()), placed.cols(), store_.kernel.scoring);
  panels.fill(0, placed, row_range(0, placed.rows()));
  MatrixF distances = panels.scores(store_.centres, cells);
  for (Index c = 0; c < distances.rows(); ++c) {
    distances.row(c) = 2 * distances.row(c).array() + centre_offsets_[cells[c]];
  }
  return distances;
}

MatrixF IvfSearch::gaps(std::span<const int> cells, const MatrixF& placed) const {
  MatrixF gaps = centre_distances(cells, placed);
  const Index width = gaps.cols();
  MatrixF least = MatrixF::Constant(3, width, kUnknownRadius);
  float* const first = least.row(0).data();
  float* const second = least.row(1).data();
  float* const third = least.row(2).data();
  for (Index c = 0; c < gaps.rows(); ++c) {
    const float* const row = gaps.row(c).data();
#pragma omp simd
    for (Index q = 0; q < width; ++q) {
      third[q] = std::max(+second[q], std::min(+third[q], +row[q]));
      second[q] = std::max(+first[q], std::min(+second[q], +row[q]));
      first[q] = std::min(+first[q], +row[q]);
    }
  }
  // The three closest cells are always visited, or a curve could be cut at the end of a long cell.
  for (Index c = 0; c < gaps.rows(); ++c) {
    float* const row = gaps.row(c).data();
    const float allowance = kSpreadAllowance * store_.spreads[cells[c]];
#pragma omp simd
    for (Index q = 0; q < width; ++q) {
      const float gap = row[q] - allowance - kClosestAllowance * first[q];
      row[q] = row[q] <= third[q] ? 0 : gap;
    }
  }
  return gaps;
}

void IvfSearch::calibrate(const Queries& sample, const Neighbours& truth) {
  const Index count = truth.indices.rows();
  const std::vector<int> all_cells = row_range(0, store_.cells());
  const std::vector<int> homes = home_cells(sample);
  const MatrixF placed = store_.kernel.place(store_.points, sample.rows);
  const VectorF offsets = store_.kernel.offsets(placed);
  const MatrixF home_centres = Points(store_.centres).copy<float>({homes.begin(), homes.end()});

  // For each true neighbour, the margin and the reach that would just find it.
  std::vector<float> margins(truth.indices.size());
  std::vector<Index> reaches(margins.size());
  MatrixF cell_margins(count, store_.cells());
  parallel_blocks(count, kPanelPoints, [&](Index first, Index rows) {
    const MatrixF to_query = gaps(all_cells, placed.middleRows(first, rows));
    const MatrixF to_home = centre_distances(all_cells, home_centres.middleRows(first, rows));
    for (Index q = first; q < first + rows; ++q) {
      const VectorF spacings = to_home.col(q - first);
      const float radius = store_.kernel.scale * truth.distances(q, kRadiusNeighbours - 1);
      const float blur = store_.kernel.rounding * offsets[q] + 1e-30F;
      cell_margins.row(q) = to_query.col(q - first) / (radius * radius + blur);
      cell_margins(q, homes[q]) = 0;
      for (Index j = 0; j < kRadiusNeighbours; ++j) {
        const int cell = store_.cell_of_point[truth.indices(q, j)];
        margins[q * kRadiusNeighbours + j] = cell_margins(q, cell);
        reaches[q * kRadiusNeighbours + j] = (spacings.array() < spacings[cell]).count();
      }
    }
  });
  margin_ = std::max(kLeastMargin, quantile_in_place(margins, kMarginRecall));
  reach_ = std::clamp(static_cast<Index>(kSpareReach * quantile_in_place(reaches, kReachRecall)),
                      kLeastReach,
                      std::clamp(kReachOfAll / store_.points.rows(), kMostReachOfMany, kMostReach));

  const RowMatrix<int> around = nearest_others(centre_store_, homes, reach_);
  for (Index q = 0; q < count; ++q) {
    for (const int cell : around.row(q)) {
      if (cell_margins(q, cell) > margin_) continue;
      visited_share_ += store_.first_panel[cell + 1] - store_.first_panel[cell];
    }
  }
  visited_share_ /= count * store_.first_panel.back();
}

std::vector<int> IvfSearch::home_cells(const Queries& queries) const {
  const Index total = std::ssize(queries.rows);
  std::vector<int> homes(total);
  if (queries.own) {
    for (Index q = 0; q < total; ++q) homes[q] = store_.cell_of_point[queries.rows[q]];
    return homes;
  }
  for (Index first = 0; first < total; first += kQueriesPerHoming) {
    const Index count = std::min(kQueriesPerHoming, total - first);
    const MatrixF placed =
        store_.kernel.place(queries.source, std::span(queries.rows).subspan(first, count));
    const Neighbours nearest =
        search_all_cells(centre_store_, {view_rows(placed), row_range(0, count), false, 1});
    std::copy_n(nearest.indices.data(), count, &homes[first]);
  }
  return homes;
}

void IvfSearch::probe(QueryBatch& batch, const std::vector<int>& cells) const {
  const MatrixF cell_gaps = gaps(cells, batch.placed());
  batch.visit(cells[0], [](int, float) { return true; });
  for (Index c = 1; c < cell_gaps.rows(); ++c) {
    batch.visit(cells[c], [gap = cell_gaps.row(c).data(), margin = margin_](int q, float radius) {
      return gap[q] <= margin * radius;
    });
  }
  // Cells can be so small that all those around hold too few points.
  if (!batch.is_short()) return;
  const auto is_short = [](int, float radius) { return radius == kUnknownRadius; };
  for (int cell = 0; cell < store_.cells(); ++cell) {
    if (std::ranges::find(cells, cell) == cells.end()) batch.visit(cell, is_short);
  }
}

Neighbours IvfSearch::search(const Queries& queries) const {
  Neighbours found = blank_answers(queries);
  if (queries.wanted == 0) return found;
  const auto by_home = group_members<int>(home_cells(queries), store_.cells());
  std::vector<int> homes;
  std::vector<std::pair<Index, std::span<const int>>> tasks;  // A place in `homes`, and queries.
  for (int home = 0; home < store_.cells(); ++home) {
    for (std::span<const int> left = by_home[home]; !left.empty();) {
      const Index count = std::min(kMostQueriesPerProbe, std::ssize(left));
      tasks.emplace_back(std::ssize(homes), left.first(count));
      left = left.subspan(count);
    }
    if (!by_home[home].empty()) homes.push_back(home);
  }
  // Found here and not with the index, so that machines which share a search share this too.
  const RowMatrix<int> around = nearest_others(
      centre_store_, homes, std::max(reach_, reach_ * queries.wanted / kNeighboursPerReach));
  parallel_for(std::ssize(tasks), [&](Index task) {
    const auto& [place, answers] = tasks[task];
    std::vector<int> cells{homes[place]};
    for (const int cell : around.row(place)) cells.push_back(cell);
    QueryBatch batch(store_, queries, answers, std::max(queries.wanted, kRadiusNeighbours));
    probe(batch, cells);
    batch.write(found);
  });
  return found;
}

}  // namespace lnrsi

#include "neighbours/partition.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <utility>

#include "linalg/kmeans.hpp"
#include "runtime/groups.hpp"
#include "runtime/job.hpp"
#include "runtime/random.hpp"

namespace lnrsi {
namespace {

constexpr Index kPointsPerCell = 96;
constexpr Index kTrainingPointsPerCentre = 16;
constexpr double kMostParts = 56;
constexpr int kCellIterations = 4;
constexpr Index kRowsPerAssignment = 1024;
/// How many nearby cells a point may move to.
constexpr Index kRivalCells = 47;
constexpr double kStrayShare = 0.02;
constexpr Index kMostStrays = 30000;
constexpr float kNarrowCosine = 0.99F;

struct Split {
  CellMembers members;
  MatrixF centres;  ///< Scaled by the ruler.
};

/// k-means works with products, which are accurate only near the origin, so rows are moved there.
/// Unit rows without sign allow that only within a narrow cone, once they are flipped into it.
class LocalView {
 public:
  /// A view from the first of the given rows.
  LocalView(const Ruler& ruler, const MatrixF& rows) : origin_(rows.row(0)) {
    if (!ruler.ignore_sign) return;
    flips_ = std::ranges::all_of(row_range(0, rows.rows()), [&](int i) {
      return std::abs(rows.row(i).dot(origin_)) > kNarrowCosine;
    });
    ignores_sign_ = !flips_;
    if (ignores_sign_) origin_.setZero();
  }

  [[nodiscard]] bool ignores_sign() const { return ignores_sign_; }

  [[nodiscard]] MatrixF to_local(MatrixF rows) const {
    if (ignores_sign_) return rows;
    for (auto row : rows.rowwise()) {
      if (flips_ && row.dot(origin_) < 0) row *= -1;
      row -= origin_;
    }
    return rows;
  }

  [[nodiscard]] MatrixF from_local(MatrixF rows) const {
    rows.rowwise() += origin_;
    if (flips_) rows.rowwise().normalize();
    return rows;
  }

 private:
  Eigen::RowVectorXf origin_;
  bool flips_ = false;
  bool ignores_sign_ = false;
};

/// Splits the listed rows by k-means on a sample of them. Parts may be empty.
Split split_rows(const RowsView& points, const Ruler& ruler, const std::vector<int>& rows,
                 Index parts, std::uint64_t seed) {
  const Index n = std::ssize(rows);
  std::vector<int> sample;
  for (const Index i : Random(seed).sample(n, kTrainingPointsPerCentre * parts)) {
    sample.push_back(rows[i]);
  }
  MatrixF training = ruler.place(points, sample);
  const LocalView view(ruler, training);
  const KMeansOptions options{.starts = 1,
                              .max_iterations = kCellIterations,
                              .ignore_sign = view.ignores_sign(),
                              .seed = seed};
  const MatrixF centres =
      kmeans(view.to_local(std::move(training)), static_cast<int>(parts), options).centres;
  Split split{.centres = view.from_local(centres)};
  Labels labels(n);
  parallel_blocks(n, kRowsPerAssignment, [&](Index first, Index count) {
    const MatrixF local = view.to_local(ruler.place(points, std::span(rows).subspan(first, count)));
    std::ranges::copy(nearest_centres(local, centres, view.ignores_sign()), &labels[first]);
  });
  split.members = group_members<int>(labels, parts);
  for (auto& part : split.members) {
    for (int& position : part) position = rows[position];
  }
  return split;
}

CellMembers without_empty(CellMembers cells) {
  std::erase_if(cells, [](const auto& cell) { return cell.empty(); });
  return cells;
}

Index cells_for(Index points) { return (points + kPointsPerCell - 1) / kPointsPerCell; }

/// k-means within each region of a coarser k-means, `levels` deep.
Split split_in_levels(const RowsView& points, const Ruler& ruler, const std::vector<int>& rows,
                      int levels, std::uint64_t seed) {
  const Index parts = std::lround(std::pow(cells_for(std::ssize(rows)), 1.0 / levels));
  Split top = split_rows(points, ruler, rows, parts, seed);
  if (levels == 1) return top;
  CellMembers regions = without_empty(std::move(top.members));
  // Threads end together if the largest tasks come first.
  std::ranges::stable_sort(regions, std::greater(), std::ranges::size);
  std::vector<Split> splits(regions.size());
  parallel_for(std::ssize(regions), [&](Index r) {
    splits[r] = split_in_levels(points, ruler, regions[r], levels - 1, seed + r);
  });
  Split cells;
  for (Split& split : splits) std::ranges::move(split.members, std::back_inserter(cells.members));
  cells.centres.resize(std::ssize(cells.members), points.cols());
  for (Index next = 0; const Split& split : splits) {
    cells.centres.middleRows(next, split.centres.rows()) = split.centres;
    next += split.centres.rows();
  }
  return cells;
}

struct Placement {
  Labels labels;
  std::vector<float> distances;  ///< Squared, from each point to its cell's centre.
};

/// The regions' borders cut cells badly. Letting points cross them halves the search's work.
Placement move_to_nearby_cells(const RowsView& points, const Ruler& ruler, const Split& cells,
                               const CellStore& all_centres) {
  const RowMatrix<int> around =
      nearest_others(all_centres, row_range(0, cells.centres.rows()), kRivalCells);
  Placement placement{Labels(points.rows()), std::vector<float>(points.rows())};
  parallel_for(around.rows(), [&](Index cell) {
    std::vector<Index> rivals{cell};
    std::ranges::copy(around.row(cell), std::back_inserter(rivals));
    const std::vector<int>& members = cells.members[cell];
    const MatrixF rival_centres = Points(cells.centres).copy<float>(rivals);
    const LocalView view(ruler, rival_centres);
    const MatrixF centres = view.to_local(rival_centres);
    const MatrixF local = view.to_local(ruler.place(points, members));
    const Labels nearest = nearest_centres(local, centres, view.ignores_sign());
    for (Index i = 0; i < local.rows(); ++i) {
      const auto centre = centres.row(nearest[i]);
      const float sign = view.ignores_sign() && local.row(i).dot(centre) < 0 ? -1 : 1;
      placement.labels[members[i]] = static_cast<int>(rivals[nearest[i]]);
      placement.distances[members[i]] = (local.row(i) - sign * centre).squaredNorm();
    }
  });
  return placement;
}

/// A few points land in a region far from their like. There they would find only each other and
/// become an island, so those farthest from their centres may choose among all cells.
void rehome_strays(const RowsView& points, const Ruler& ruler, const CellStore& centres,
                   Placement& placement) {
  const Index count = std::min(kMostStrays, static_cast<Index>(kStrayShare * points.rows()));
  std::vector<int> strays = row_range(0, points.rows());
  std::ranges::partial_sort(strays, strays.begin() + count, std::greater(),
                            [&](int point) { return placement.distances[point]; });
  const MatrixF placed = ruler.place(points, std::span(strays).first(count));
  const Neighbours nearest =
      search_all_cells(centres, {view_rows(placed), row_range(0, count), false, 1});
  for (Index i = 0; i < count; ++i) placement.labels[strays[i]] = nearest.indices(i, 0);
}

}  // namespace

CellMembers kmeans_cells(const RowsView& points, const Ruler& ruler, std::uint64_t seed) {
  const auto levels =
      static_cast<int>(1 + std::log(cells_for(points.rows())) / std::log(kMostParts));
  const Split cells = split_in_levels(points, ruler, row_range(0, points.rows()), levels, seed);
  const CellStore centres(view_rows(cells.centres), ruler.ignore_sign);
  Placement placement = move_to_nearby_cells(points, ruler, cells, centres);
  rehome_strays(points, ruler, centres, placement);
  return without_empty(group_members<int>(placement.labels, cells.centres.rows()));
}

}  // namespace lnrsi

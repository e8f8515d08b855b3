#include "search/partition.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <optional>
#include <utility>

#include "base/groups.hpp"
#include "linalg/kmeans.hpp"
#include "search/exact_search.hpp"
#include "search/splitter.hpp"

namespace lnrsi {
namespace {

constexpr Index kPointsPerCell = 96;
constexpr double kMostParts = 56;
constexpr Index kRowsPerPiece = 8192;
constexpr Index kCellsPerPiece = 64;
/// How many nearby cells a point may move to.
constexpr Index kRivalCells = 47;
constexpr double kStrayShare = 0.02;
constexpr Index kMostStrays = 30000;

Index cells_for(Index points) { return pieces_for(points, kPointsPerCell); }

/// How many parts each of `levels` of k-means makes.
Index parts_for(Index points, int levels) {
  return std::lround(std::pow(cells_for(points), 1.0 / levels));
}

/// The rows by their labels. Parts may be empty.
CellMembers parts_of(const std::vector<int>& rows, const Labels& labels, Index parts) {
  CellMembers members = group_members<int>(labels, parts);
  for (auto& part : members) {
    for (int& position : part) position = rows[position];
  }
  return members;
}

CellMembers without_empty(CellMembers cells) {
  std::erase_if(cells, [](const auto& cell) { return cell.empty(); });
  return cells;
}

void append_rows(MatrixF& rows, const MatrixF& more) {
  rows.conservativeResize(rows.rows() + more.rows(), more.cols());
  rows.bottomRows(more.rows()) = more;
}

/// k-means within each part of a coarser k-means, `levels` deep. The piece holds each row's cell,
/// and the cells' centres, scaled by the kernel.
IndexPiece split_in_levels(const RowsView& points, const DistanceKernel& kernel,
                           const std::vector<int>& rows, int levels, std::uint64_t seed) {
  const Splitter splitter(points, kernel, rows, parts_for(std::ssize(rows), levels), seed);
  IndexPiece cells{splitter.labels_of(rows)};
  if (levels == 1) return {std::move(cells.numbers), splitter.centres()};
  for (const auto& places : without_empty(group_members<int>(cells.numbers, splitter.parts()))) {
    std::vector<int> part = places;
    for (int& place : part) place = rows[place];
    const IndexPiece inner = split_in_levels(points, kernel, part, levels - 1, ++seed);
    for (std::size_t i = 0; i < places.size(); ++i) {
      cells.numbers[places[i]] = static_cast<int>(cells.values.rows()) + inner.numbers[i];
    }
    append_rows(cells.values, inner.values);
  }
  return cells;
}

struct Placement {
  Labels labels;
  std::vector<float> distances;  ///< Squared, from each point to its cell's centre.
};

/// The regions' borders cut cells badly. Letting points cross them halves the search's work.
/// The piece holds the new cell of each listed cell's points in turn, and their squared distances.
IndexPiece move_to_nearby_cells(const RowsView& points, const DistanceKernel& kernel,
                                const CellMembers& members, const CellStore& all_centres,
                                const std::vector<int>& cells) {
  const RowMatrix<int> around = nearest_others(all_centres, cells, kRivalCells);
  Labels labels;
  std::vector<float> distances;
  for (Index c = 0; c < around.rows(); ++c) {
    std::vector<Index> rivals{cells[c]};
    std::ranges::copy(around.row(c), std::back_inserter(rivals));
    const MatrixF rival_centres = Points(all_centres.points).copy<float>(rivals);
    const LocalView view(kernel, rival_centres);
    const MatrixF centres = view.to_local(rival_centres);
    const MatrixF local = view.to_local(kernel.place(points, members[cells[c]]));
    const Labels nearest = nearest_centres(local, centres, view.ignores_sign());
    for (Index i = 0; i < local.rows(); ++i) {
      const auto centre = centres.row(nearest[i]);
      const float sign = view.ignores_sign() && local.row(i).dot(centre) < 0 ? -1 : 1;
      labels.push_back(static_cast<int>(rivals[nearest[i]]));
      distances.push_back((local.row(i) - sign * centre).squaredNorm());
    }
  }
  return {std::move(labels), Eigen::Map<MatrixF>(distances.data(), std::ssize(distances), 1)};
}

/// A few points land in a region far from their like. There they would find only each other and
/// become an island, so those farthest from their centres may choose among all cells.
void rehome_strays(const RowsView& points, const DistanceKernel& kernel, const CellStore& centres,
                   Placement& placement) {
  const Index count = std::min(kMostStrays, static_cast<Index>(kStrayShare * points.rows()));
  std::vector<int> strays = row_range(0, points.rows());
  std::ranges::partial_sort(strays, strays.begin() + count, std::greater(),
                            [&](int point) { return placement.distances[point]; });
  const MatrixF placed = kernel.place(points, std::span(strays).first(count));
  const Neighbours nearest =
      search_all_cells(centres, {view_rows(placed), row_range(0, count), false, 1});
  for (Index i = 0; i < count; ++i) placement.labels[strays[i]] = nearest.indices(i, 0);
}

}  // namespace

void check_piece(const IndexPiece& piece, Index count, Index bound, Index values) {
  const auto is_within = [&](int number) { return number >= 0 && number < bound; };
  if (std::ssize(piece.numbers) != count || piece.values.size() != values ||
      !std::ranges::all_of(piece.numbers, is_within)) {
    throw InputError("a share of the index belongs to another step, or to other points");
  }
}

struct Partition::State {
  RowsView points;
  DistanceKernel kernel;
  std::uint64_t seed;
  int levels = static_cast<int>(1 + std::log(cells_for(points.rows())) / std::log(kMostParts));
  Splitter top{points, kernel, row_range(0, points.rows()), parts_for(points.rows(), levels), seed};
  CellMembers regions;
  CellMembers cells;
  MatrixF centres;
  std::optional<CellStore> centre_store;
};

Partition::Partition(const RowsView& points, const DistanceKernel& kernel, std::uint64_t seed)
    : state_(new State{points, kernel, seed}) {}

Partition::~Partition() = default;

SharedStep Partition::find_regions() {
  State& s = *state_;
  const Index n = s.points.rows();
  const auto length = [n](Index task) { return std::min(kRowsPerPiece, n - task * kRowsPerPiece); };
  const auto run = [&s, length](Index task) {
    return IndexPiece{s.top.labels_of(row_range(task * kRowsPerPiece, length(task)))};
  };
  const auto finish = [&s, length](const std::vector<const IndexPiece*>& pieces) {
    Labels labels;
    for (Index task = 0; const IndexPiece* piece : pieces) {
      check_piece(*piece, length(task++), s.top.parts(), 0);
      labels.insert(labels.end(), piece->numbers.begin(), piece->numbers.end());
    }
    if (s.levels == 1) {
      s.cells = group_members<int>(labels, s.top.parts());
      s.centres = s.top.centres();
      return;
    }
    s.regions = without_empty(group_members<int>(labels, s.top.parts()));
    // Threads end together if the largest tasks come first.
    std::ranges::stable_sort(s.regions, std::greater(), std::ranges::size);
  };
  return {pieces_for(n, kRowsPerPiece), run, finish};
}

SharedStep Partition::split_regions() {
  State& s = *state_;
  const auto run = [&s](Index region) {
    return split_in_levels(s.points, s.kernel, s.regions[region], s.levels - 1, s.seed + region);
  };
  const auto finish = [&s](const std::vector<const IndexPiece*>& pieces) {
    CellMembers cells;
    MatrixF centres(0, s.points.cols());
    for (Index region = 0; const IndexPiece* piece : pieces) {
      const std::vector<int>& rows = s.regions[region++];
      const Index count = piece->values.rows();
      check_piece(*piece, std::ssize(rows), count, count * centres.cols());
      std::ranges::move(parts_of(rows, piece->numbers, count), std::back_inserter(cells));
      append_rows(centres, piece->values);
    }
    if (s.levels > 1) {
      s.cells = std::move(cells);
      s.centres = std::move(centres);
    }
    s.centre_store.emplace(view_rows(s.centres),
                           DistanceKernel(view_rows(s.centres), s.kernel.ignore_sign));
  };
  return {std::ssize(s.regions), run, finish};
}

SharedStep Partition::settle_points(std::function<void(const CellMembers&)> take) {
  const State& s = *state_;
  const CellStore& centres = s.centre_store.value();
  const Index count = std::ssize(s.cells);
  const auto cells_of = [count](Index task) {
    return row_range(task * kCellsPerPiece,
                     std::min(kCellsPerPiece, count - task * kCellsPerPiece));
  };
  const auto run = [&s, &centres, cells_of](Index task) {
    return move_to_nearby_cells(s.points, s.kernel, s.cells, centres, cells_of(task));
  };
  const auto finish = [&s, &centres, count, cells_of,
                       take = std::move(take)](const std::vector<const IndexPiece*>& pieces) {
    Placement placement{Labels(s.points.rows()), std::vector<float>(s.points.rows())};
    for (Index task = 0; const IndexPiece* piece : pieces) {
      std::vector<int> moved;
      for (const int cell : cells_of(task++))
        std::ranges::copy(s.cells[cell], std::back_inserter(moved));
      check_piece(*piece, std::ssize(moved), count, std::ssize(moved));
      for (Index i = 0; i < std::ssize(moved); ++i) {
        placement.labels[moved[i]] = piece->numbers[i];
        placement.distances[moved[i]] = piece->values(i);
      }
    }
    rehome_strays(s.points, s.kernel, centres, placement);
    take(without_empty(group_members<int>(placement.labels, count)));
  };
  return {pieces_for(count, kCellsPerPiece), run, finish};
}

}  // namespace lnrsi

#include "search/neighbours.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "search/exact_search.hpp"
#include "search/ivf_search.hpp"
#include "search/partition.hpp"

namespace lnrsi {
namespace {

/// Below either size an exact search is about as quick as building cells. Work counts the
/// multiplications of all pairs, plus what choosing among them costs.
constexpr Index kLeastApproximatedPoints = 4096;
constexpr double kLeastApproximatedWork = 8e9;
constexpr double kChoosingWorkPerPair = 16;
/// An approximate search that visits more of the points than this saves too little.
constexpr double kMostVisitedShare = 0.5;

bool is_worth_approximating(const RowsView& points) {
  const auto n = static_cast<double>(points.rows());
  return points.rows() >= kLeastApproximatedPoints &&
         n * n * (points.cols() + kChoosingWorkPerPair) >= kLeastApproximatedWork;
}

}  // namespace

struct NeighbourIndex::Cells {
  RowsView points;
  DistanceKernel kernel;
  std::uint64_t seed;
  std::optional<Partition> partition;  ///< Only an approximate index has one.
  std::vector<SharedStep> steps;       ///< Those that are finished, and the next.
  int finished = 0;
  std::optional<CellStore> packed;
  std::optional<IvfSearch> ivf;

  [[nodiscard]] const CellStore& store() const {
    if (packed && finished == kIndexSteps) return *packed;
    throw InputError(
        text("only ", finished, " of the index's ", kIndexSteps, " steps are finished"));
  }

  [[nodiscard]] SharedStep next_step() {
    if (!partition) return {.finish = [](const auto&) {}};
    if (finished == 0) return partition->find_regions();
    if (finished == 1) return partition->split_regions();
    if (finished == 3) return calibrate(packed.value());
    return partition->settle_points(
        [this](const CellMembers& cells) { packed.emplace(points, kernel, cells); });
  }

  /// Each task finds the true neighbours of a part of the sample.
  [[nodiscard]] SharedStep calibrate(const CellStore& cells) {
    const Queries sample = calibration_sample(points, seed);
    const auto run = [sample, &cells](Index task) {
      const auto first = sample.rows.begin() + task * kQueriesPerSweep;
      Neighbours found = search_all_cells(
          cells, {sample.source, {first, first + kQueriesPerSweep}, true, sample.wanted});
      const int* const indices = found.indices.data();
      return IndexPiece{{indices, indices + found.indices.size()}, std::move(found.distances)};
    };
    const auto finish = [this, sample, &cells](const std::vector<const IndexPiece*>& pieces) {
      Neighbours truth = blank_answers(sample);
      const Index size = kQueriesPerSweep * sample.wanted;
      for (Index at = 0; const IndexPiece* piece : pieces) {
        check_piece(*piece, size, points.rows(), size);
        std::ranges::copy(piece->numbers, truth.indices.data() + at);
        std::copy_n(piece->values.data(), size, truth.distances.data() + at);
        at += size;
      }
      if (ivf.emplace(cells, sample, truth).visited_share() > kMostVisitedShare) ivf.reset();
    };
    return {std::ssize(sample.rows) / kQueriesPerSweep, run, finish};
  }

  [[nodiscard]] Neighbours search(const Queries& queries) const {
    const CellStore& cells = store();
    const Index others = points.rows() - (queries.own ? 1 : 0);
    if (queries.wanted < 0 || queries.wanted > others) {
      throw InputError(text("neighbours is ", queries.wanted, ", but must be at most ", others,
                            " for ", points.rows(), " points"));
    }
    return ivf ? ivf->search(queries) : search_all_cells(cells, queries);
  }
};

NeighbourIndex::NeighbourIndex(const ConstRef<float>& points, Metric metric, std::uint64_t seed,
                               Indexing indexing)
    : cells_(new Cells{view_rows(points),
                       DistanceKernel(view_rows(points), metric == Metric::angular), seed}) {
  Cells& cells = *cells_;
  if (is_worth_approximating(cells.points)) {
    require_memory(4.4 * points.size(), text("indexing ", points.rows(), " points"),
                   "use fewer points or features");
    cells.partition.emplace(cells.points, cells.kernel, seed);
  } else {
    cells.packed.emplace(cells.points, cells.kernel);
  }
  cells.steps.push_back(cells.next_step());
  if (indexing == Indexing::in_shares) return;
  for (int step = 0; step < kIndexSteps; ++step) finish_step(step, {share_of(step, 0, 1)});
  cells.steps.clear();
  cells.partition.reset();
}

NeighbourIndex::~NeighbourIndex() = default;

IndexShare NeighbourIndex::share_of(int step, int share, int shares) const {
  if (step < 0 || step >= std::ssize(cells_->steps) || share < 0 || share >= shares) {
    throw InputError(text("the index cannot run share ", share, " of ", shares, " of step ", step,
                          " with ", cells_->finished, " steps finished"));
  }
  const SharedStep& work = cells_->steps[step];
  IndexShare pieces((work.tasks + shares - 1 - share) / shares);
  parallel_for(std::ssize(pieces), [&](Index i) { pieces[i] = work.run(share + i * shares); });
  return pieces;
}

void NeighbourIndex::finish_step(int step, const std::vector<IndexShare>& shares) {
  Cells& cells = *cells_;
  if (step < cells.finished) return;
  const Index tasks = step == std::ssize(cells.steps) - 1 ? cells.steps[step].tasks : -1;
  std::vector<const IndexPiece*> pieces;
  for (std::size_t task = 0;
       !shares.empty() && task / shares.size() < shares[task % shares.size()].size(); ++task) {
    pieces.push_back(&shares[task % shares.size()][task / shares.size()]);
  }
  if (std::ssize(pieces) != tasks) {
    throw InputError(
        text("step ", step,
             " of the index needs each of its shares, in order, and the steps before it"));
  }
  cells.steps[step].finish(pieces);
  if (++cells.finished < kIndexSteps) cells.steps.push_back(cells.next_step());
}

Neighbours NeighbourIndex::of_rows(Index first, Index count, int neighbours) const {
  const RowsView& points = cells_->points;
  if (first < 0 || count < 0 || count > points.rows() - first) {
    throw InputError(text(count, " rows from row ", first, " were asked for, but there are ",
                          points.rows(), " points"));
  }
  return of_rows(row_range(first, count), neighbours);
}

Neighbours NeighbourIndex::of_rows(std::vector<int> rows, int neighbours) const {
  return cells_->search({cells_->points, std::move(rows), true, neighbours});
}

std::vector<int> NeighbourIndex::search_order() const {
  std::vector<int> order;
  for (const auto& cell :
       group_members<int>(cells_->store().cell_of_point, cells_->store().cells())) {
    order.insert(order.end(), cell.begin(), cell.end());
  }
  return order;
}

Neighbours NeighbourIndex::of_queries(const ConstRef<float>& queries, int neighbours) const {
  if (queries.cols() != cells_->points.cols()) {
    throw InputError(text("the new points have ", queries.cols(), " features, but the known ones ",
                          "have ", cells_->points.cols()));
  }
  return cells_->search({view_rows(queries), row_range(0, queries.rows()), false, neighbours});
}

bool NeighbourIndex::is_exact() const { return !cells_->ivf; }

}  // namespace lnrsi

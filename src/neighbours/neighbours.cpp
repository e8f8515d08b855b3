#include "neighbours/neighbours.hpp"

#include <optional>
#include <utility>

#include "neighbours/partition.hpp"
#include "neighbours/probe.hpp"
#include "runtime/groups.hpp"
#include "runtime/job.hpp"
#include "runtime/text.hpp"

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
  explicit Cells(CellStore packed) : store(std::move(packed)) {}

  CellStore store;
  std::optional<Prober> prober;

  [[nodiscard]] Neighbours search(const Queries& queries) const {
    const Index others = store.points.rows() - (queries.own ? 1 : 0);
    if (queries.wanted < 0 || queries.wanted > others) {
      throw InputError(text("neighbours is ", queries.wanted, ", but must be at most ", others,
                            " for ", store.points.rows(), " points"));
    }
    return prober ? prober->search(queries) : search_all_cells(store, queries);
  }
};

NeighbourIndex::NeighbourIndex(const ConstRef<float>& points, Metric metric, std::uint64_t seed) {
  const RowsView rows = view_rows(points);
  const bool ignore_sign = metric == Metric::angular;
  if (!is_worth_approximating(rows)) {
    cells_ = std::make_unique<Cells>(CellStore(rows, ignore_sign));
    return;
  }
  require_memory(4.4 * rows.size(), text("indexing ", rows.rows(), " points"),
                 "use fewer points or features");
  const Ruler ruler(rows, ignore_sign);
  cells_ = std::make_unique<Cells>(CellStore(rows, ruler, kmeans_cells(rows, ruler, seed)));
  cells_->prober.emplace(cells_->store, seed);
  if (cells_->prober->visited_share() > kMostVisitedShare) cells_->prober.reset();
}

NeighbourIndex::~NeighbourIndex() = default;

Neighbours NeighbourIndex::of_rows(Index first, Index count, int neighbours) const {
  const RowsView& points = cells_->store.points;
  if (first < 0 || count < 0 || count > points.rows() - first) {
    throw InputError(text(count, " rows from row ", first, " were asked for, but there are ",
                          points.rows(), " points"));
  }
  return of_rows(row_range(first, count), neighbours);
}

Neighbours NeighbourIndex::of_rows(std::vector<int> rows, int neighbours) const {
  return cells_->search({cells_->store.points, std::move(rows), true, neighbours});
}

std::vector<int> NeighbourIndex::search_order() const {
  std::vector<int> order;
  for (const auto& cell : group_members<int>(cells_->store.cell_of_point, cells_->store.cells())) {
    order.insert(order.end(), cell.begin(), cell.end());
  }
  return order;
}

Neighbours NeighbourIndex::of_queries(const ConstRef<float>& queries, int neighbours) const {
  if (queries.cols() != cells_->store.points.cols()) {
    throw InputError(text("the new points have ", queries.cols(), " features, but the known ones ",
                          "have ", cells_->store.points.cols()));
  }
  return cells_->search({view_rows(queries), row_range(0, queries.rows()), false, neighbours});
}

bool NeighbourIndex::is_exact() const { return !cells_->prober; }

}  // namespace lnrsi

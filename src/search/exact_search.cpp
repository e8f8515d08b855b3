#include "search/exact_search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/job.hpp"
#include "base/spread.hpp"
#include "search/byte_screen.hpp"

namespace lnrsi {
namespace {

/// Fewer queries would not repay the rounding of the points to bytes.
constexpr Index kLeastScreenedQueries = 512;
/// With fewer points than this for each neighbour wanted, bytes rule out too few.
constexpr Index kLeastPointsPerWanted = 64;
/// Squared lengths this near 1 change a distance by less than ByteScreen allows for rounding.
constexpr float kUnitTolerance = 1e-5F;

bool are_unit(const VectorF& squares) {
  return ((squares.array() - 1).abs() < kUnitTolerance).all();
}

/// Among points of length 1, the nearest by angle are those with the largest products.
class AngleScreen {
 public:
  AngleScreen(const CellStore& store, const Queries& queries) : queries_(queries) {
    if (store.kernel.scoring != Scoring::product ||
        std::ssize(queries.rows) < kLeastScreenedQueries ||
        store.points.rows() < kLeastPointsPerWanted * std::max(queries.wanted, kLanes)) {
      return;
    }
    bases_ = store.points.rowwise().squaredNorm();
    if (!are_unit(bases_)) return;
    bases_ /= 2;
    bytes_.emplace(store.points);
    // Data that is too crowded for bytes shows it in a few queries.
    std::vector<int> trial;
    for (const Index at : spread_indices(std::ssize(queries.rows) - 1, 2 * kByteRows)) {
      trial.push_back(queries.rows[at]);
    }
    const auto answers = candidates(store.kernel.place(queries.source, trial), trial);
    if (std::ranges::count(answers, ByteScreen::Answer()) > kByteRows) bytes_.reset();
  }

  /// For each of the queries' rows, a list that holds its neighbours, if there is a short one.
  [[nodiscard]] std::vector<ByteScreen::Answer> candidates(const MatrixF& placed,
                                                           std::span<const int> rows) const {
    if (!bytes_ || !are_unit(placed.rowwise().squaredNorm())) {
      return std::vector<ByteScreen::Answer>(rows.size());
    }
    std::vector<SteepestQuery> asked;
    asked.reserve(rows.size());
    for (const int row : rows) asked.push_back({queries_.own ? row : -1, {}, queries_.wanted});
    return bytes_->steepest(placed, asked);
  }

  [[nodiscard]] const VectorF& bases() const { return bases_; }

 private:
  const Queries& queries_;
  VectorF bases_;
  std::optional<ByteScreen> bytes_;
};

}  // namespace

Neighbours search_all_cells(const CellStore& store, const Queries& queries) {
  Neighbours found = blank_answers(queries);
  if (queries.wanted == 0) return found;
  const AngleScreen screen(store, queries);
  parallel_blocks(found.indices.rows(), kQueriesPerSweep, [&](Index first, Index count) {
    const std::vector<int> answers = row_range(first, count);
    QueryBatch batch(store, queries, answers, queries.wanted);
    const auto lists =
        screen.candidates(batch.placed(), std::span(queries.rows).subspan(first, count));
    for (int query = 0; query < count; ++query) {
      if (lists[query]) batch.offer_listed(query, *lists[query], screen.bases());
    }
    // In sorted data the queries' own cell holds good neighbours, which spare work on the rest.
    const Index start = queries.own ? store.cell_of_point[queries.rows[first]] : 0;
    for (Index step = 0; step < store.cells(); ++step) {
      batch.visit((start + step) % store.cells(), [&](int query, float) { return !lists[query]; });
    }
    batch.write(found);
  });
  return found;
}

RowMatrix<int> nearest_others(const CellStore& store, std::vector<int> rows, Index count) {
  const int others = static_cast<int>(std::min(count, store.points.rows() - 1));
  return search_all_cells(store, {store.points, std::move(rows), true, others}).indices;
}

}  // namespace lnrsi

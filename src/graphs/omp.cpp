#include "graphs/omp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/job.hpp"
#include "base/text.hpp"
#include "base/vectorised.hpp"
#include "graphs/row_space.hpp"
#include "graphs/strongest.hpp"
#include "linalg/listed_products.hpp"
#include "linalg/scaling.hpp"
#include "linalg/sparse.hpp"
#include "solvers/screen.hpp"

namespace lnrsi {
namespace {

constexpr Index kPursuitAtoms = 10;
constexpr Index kLeastPursuitAtoms = 3;
/// A point is explained once its residual is this share of its length.
constexpr double kPursuitTolerance = 1e-3;
constexpr Index kPursuedTogether = 96;
/// Correlations this close are tied. The first wins, so that points on one line share a partner.
constexpr double kTiedCorrelation = 1 - 1e-6;
/// Correlations below this, with a residual of length 1, are rounding errors.
constexpr double kLeastCorrelation = 1e-5;

/// Takes a vector's part along a direction of length 1 out of it, and returns that part's size.
LNRSI_VECTORISED double take_out(const double* direction, Index length, double* vector) {
  double along = 0;
#pragma omp simd reduction(+ : along)
  for (Index j = 0; j < length; ++j) along += direction[j] * vector[j];
#pragma omp simd
  for (Index j = 0; j < length; ++j) vector[j] -= along * direction[j];
  return along;
}

/// One atom's pursuit by the others: a QR factorisation of those chosen so far, grown by
/// Gram-Schmidt.
class Pursuit {
 public:
  Pursuit(const Matrix& atoms, Index point, Index steps)
      : residual_(atoms.row(point)),
        directions_(steps, atoms.cols()),
        factor_(steps, steps),
        projections_(steps) {
    chosen_.reserve(steps);
  }

  [[nodiscard]] const Eigen::RowVectorXd& residual() const { return residual_; }

  void add(const Matrix& atoms, int atom) {
    const auto size = static_cast<int>(chosen_.size());
    auto direction = directions_.row(size);
    direction = atoms.row(atom);
    for (int a = 0; a < size; ++a) {
      factor_(a, size) = take_out(&directions_(a, 0), direction.size(), direction.data());
    }
    factor_(size, size) = direction.norm();
    direction *= 1 / factor_(size, size);
    projections_[size] = take_out(direction.data(), direction.size(), residual_.data());
    chosen_.push_back(atom);
  }

  /// The weights of the points, of which the atoms are the directions.
  void write(const Vector& lengths, Index point, int* columns, float* weights) {
    for (Index a = std::ssize(chosen_) - 1; a >= 0; --a) {
      const double weight = projections_[a] / factor_(a, a);
      projections_.head(a) -= weight * factor_.col(a).head(a);
      columns[a] = chosen_[a];
      weights[a] = static_cast<float>(weight * lengths[point] / lengths[chosen_[a]]);
    }
  }

 private:
  Eigen::RowVectorXd residual_;
  Matrix directions_;
  Matrix factor_;
  Vector projections_;
  std::vector<int> chosen_;
};

/// As many as a subspace has dimensions, where the noise shows that. Any more would fit the noise,
/// and come from any group.
Index default_atoms(const RowSpace& space, const MethodInput& input) {
  if (space.signal_rank == space.singular.size()) return kPursuitAtoms;
  const Index k = input.k.value_or(2);
  return std::clamp(pieces_for(space.signal_rank, k), kLeastPursuitAtoms, kPursuitAtoms);
}

/// The candidate that is most correlated with a direction, or -1 if all are rounding errors.
int best_atom(const Matrix& atoms, Matrix::RowXpr direction, const std::vector<int>& candidates) {
  if (candidates.empty()) return -1;
  Vector sizes(candidates.size());
  listed_products(direction.data(), atoms, candidates, sizes.data());
  sizes = sizes.cwiseAbs();
  const double best = sizes.maxCoeff();
  if (best < kLeastCorrelation) return -1;
  // Ties all lean one way in space, or evenly spaced points would pair off into islands.
  int first = -1;
  for (Index c = 0; c < sizes.size(); ++c) {
    if (sizes[c] < kTiedCorrelation * best) continue;
    if (first < 0 ||
        std::ranges::lexicographical_compare(atoms.row(candidates[c]), atoms.row(first)))
      first = candidates[c];
  }
  return first;
}

/// Pursues a block of points in step, so that one matrix product correlates all their residuals.
std::vector<Pursuit> pursue_block(const Matrix& atoms, const SlopeScreen& screen, Index first,
                                  Index count, Index steps, double tolerance) {
  std::vector<Pursuit> pursuits;
  pursuits.reserve(count);
  for (Index i = 0; i < count; ++i) pursuits.emplace_back(atoms, first + i, steps);
  std::vector<Index> open(count);
  std::iota(open.begin(), open.end(), 0);
  Matrix residuals(count, atoms.cols());
  for (Index step = 0; step < steps; ++step) {
    check_interrupt();
    std::vector<SteepestQuery> queries;
    queries.reserve(open.size());
    Index rows = 0;
    for (const Index i : open) {
      const double remaining = i < 0 ? 0 : pursuits[i].residual().norm();
      if (remaining <= tolerance) continue;
      residuals.row(rows) = pursuits[i].residual() * (1 / remaining);
      queries.push_back({first + i, {}, 1, kLeastCorrelation});
      open[rows++] = i;
    }
    open.resize(rows);
    if (rows == 0) break;
    const auto best = screen.steepest(residuals.topRows(rows), std::move(queries));
    for (Index row = 0; row < rows; ++row) {
      if (row + 1 < rows) prefetch_rows(atoms, best[row + 1]);
      const int atom = best_atom(atoms, residuals.row(row), best[row]);
      if (atom < 0) {
        open[row] = -1;
      } else {
        pursuits[open[row]].add(atoms, atom);
      }
    }
  }
  return pursuits;
}

}  // namespace

LearnedGraph learn_omp(const MethodInput& input, Summary& summary) {
  const Parameters& given = input.parameters;
  RowSpace space = find_row_space(subspace_points(input, summary), input, summary);
  Matrix atoms = space.take_points();
  const Stage stage("represent", summary);
  const Index n = atoms.rows();
  const Index steps = std::min<Index>(
      {given.neighbours.value_or(default_atoms(space, input)), n - 1, atoms.cols()});
  const double tolerance = given.tolerance.value_or(kPursuitTolerance);
  summary.set("neighbours", std::int64_t{steps});
  summary.set("tolerance", tolerance);
  require_memory(thread_count() * kPursuedTogether * (4.0 * n + 16.0 * steps * atoms.cols()),
                 text("omp with ", steps, " neighbours"), "use fewer neighbours or threads");

  Vector lengths(n);
  parallel_each(n, kPursuedTogether, [&](Index i) {
    lengths[i] = length_of(atoms.row(i));
    atoms.row(i) *= std::isnormal(lengths[i]) ? 1 / lengths[i] : 0;
  });
  const SlopeScreen screen(atoms);
  RowMatrix<int> columns(n, steps);
  MatrixF weights = MatrixF::Zero(n, steps);
  parallel_blocks(n, kPursuedTogether, [&](Index first, Index count) {
    std::vector<Pursuit> pursuits = pursue_block(atoms, screen, first, count, steps, tolerance);
    for (Index i = 0; i < count; ++i) {
      pursuits[i].write(lengths, first + i, columns.row(first + i).data(),
                        weights.row(first + i).data());
    }
  });
  return with_plain_affinity(graph_from_rows(columns, weights));
}

}  // namespace lnrsi

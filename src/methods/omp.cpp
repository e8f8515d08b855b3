#include "methods/omp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "linalg/scaling.hpp"
#include "linalg/sparse.hpp"
#include "methods/row_space.hpp"
#include "methods/strongest.hpp"
#include "representation/screen.hpp"
#include "runtime/checks.hpp"
#include "runtime/job.hpp"
#include "runtime/text.hpp"

namespace lnrsi {
namespace {

constexpr Index kPursuitAtoms = 10;
constexpr Index kLeastPursuitAtoms = 3;
/// A point is explained once its residual is this share of its length.
constexpr double kPursuitTolerance = 1e-3;
constexpr Index kPursuedTogether = 192;
/// Correlations this close are tied. The first wins, so that points on one line share a partner.
constexpr double kTiedCorrelation = 1 - 1e-6;
/// Correlations below this, with a residual of length 1, are rounding errors.
constexpr double kLeastCorrelation = 1e-5;

/// One point's pursuit: a QR factorisation of the atoms chosen so far, grown by Gram-Schmidt.
class Pursuit {
 public:
  Pursuit(const Matrix& points, Index point, Index atoms)
      : residual_(points.row(point)),
        length_(residual_.norm()),
        directions_(atoms, points.cols()),
        factor_(atoms, atoms),
        projections_(atoms) {}

  [[nodiscard]] const Eigen::RowVectorXd& residual() const { return residual_; }
  [[nodiscard]] double remaining() const { return length_ > 0 ? residual_.norm() / length_ : 0; }

  void add(const Matrix& points, int atom) {
    const Index size = std::ssize(chosen_);
    auto direction = directions_.row(size);
    direction = points.row(atom);
    for (Index a = 0; a < size; ++a) {
      factor_(a, size) = direction.dot(directions_.row(a));
      direction -= factor_(a, size) * directions_.row(a);
    }
    factor_(size, size) = direction.norm();
    direction /= factor_(size, size);
    projections_[size] = residual_.dot(direction);
    residual_ -= projections_[size] * direction;
    chosen_.push_back(atom);
  }

  void write(int* columns, float* weights) {
    for (Index a = std::ssize(chosen_) - 1; a >= 0; --a) {
      const double weight = projections_[a] / factor_(a, a);
      projections_.head(a) -= weight * factor_.col(a).head(a);
      columns[a] = chosen_[a];
      weights[a] = static_cast<float>(weight);
    }
  }

 private:
  Eigen::RowVectorXd residual_;
  double length_;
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
  return std::clamp((space.signal_rank + k - 1) / k, kLeastPursuitAtoms, kPursuitAtoms);
}

/// The other point that is most correlated with a direction, or -1 if all are rounding errors.
int best_atom(const Matrix& atoms, Index point, Matrix::RowXpr direction,
              std::vector<int> candidates) {
  std::erase(candidates, point);
  Vector sizes(candidates.size());
  for (Index c = 0; c < sizes.size(); ++c)
    sizes[c] = std::abs(direction.dot(atoms.row(candidates[c])));
  const double best = candidates.empty() ? 0 : sizes.maxCoeff();
  if (best < kLeastCorrelation) return -1;
  const auto is_best = [&](double size) { return size >= kTiedCorrelation * best; };
  return candidates[std::find_if(sizes.begin(), sizes.end(), is_best) - sizes.begin()];
}

/// Pursues a block of points in step, so that one matrix product correlates all their residuals.
std::vector<Pursuit> pursue_block(const Matrix& points, const Matrix& atoms,
                                  const SlopeScreen& screen, Index first, Index count, Index steps,
                                  double tolerance) {
  std::vector<Pursuit> pursuits;
  pursuits.reserve(count);
  for (Index i = 0; i < count; ++i) pursuits.emplace_back(points, first + i, steps);
  std::vector<Index> open(count);
  std::iota(open.begin(), open.end(), 0);
  Matrix residuals(count, points.cols());
  for (Index step = 0; step < steps; ++step) {
    check_interrupt();
    std::erase_if(open, [&](Index i) { return i < 0 || pursuits[i].remaining() <= tolerance; });
    const Index rows = std::ssize(open);
    if (rows == 0) break;
    for (Index row = 0; row < rows; ++row) {
      residuals.row(row) = pursuits[open[row]].residual().normalized();
    }
    // The point itself may be the best of all, so two are asked for.
    auto best = screen.steepest(residuals.topRows(rows), Vector::Zero(rows),
                                std::vector<Index>(rows, 2), kLeastCorrelation);
    for (Index row = 0; row < rows; ++row) {
      const int atom =
          best_atom(atoms, first + open[row], residuals.row(row), std::move(best[row]));
      if (atom < 0) {
        open[row] = -1;
      } else {
        pursuits[open[row]].add(points, atom);
      }
    }
  }
  return pursuits;
}

}  // namespace

LearnedGraph learn_omp(const MethodInput& input, Summary& summary) {
  const Parameters& given = input.parameters;
  check_usable(given, {"neighbours", "tolerance", "rank", "affine", "unit-length"}, "omp");
  const RowSpace space = find_row_space(subspace_points(input, summary), input, summary);
  const Matrix points = space.points();
  const Stage stage("represent", summary);
  const Index n = points.rows();
  const Index steps = std::min<Index>(
      {given.neighbours.value_or(default_atoms(space, input)), n - 1, points.cols()});
  const double tolerance = given.tolerance.value_or(kPursuitTolerance);
  summary.set("neighbours", std::int64_t{steps});
  summary.set("tolerance", tolerance);
  require_memory(thread_count() * kPursuedTogether * (4.0 * n + 16.0 * steps * points.cols()),
                 text("omp with ", steps, " neighbours"), "use fewer neighbours or threads");

  const Matrix atoms = unit_rows<double>(points);
  const SlopeScreen screen(atoms);
  RowMatrix<int> columns(n, steps);
  MatrixF weights = MatrixF::Zero(n, steps);
  parallel_blocks(n, kPursuedTogether, [&](Index first, Index count) {
    std::vector<Pursuit> pursuits =
        pursue_block(points, atoms, screen, first, count, steps, tolerance);
    for (Index i = 0; i < count; ++i) {
      pursuits[i].write(columns.row(first + i).data(), weights.row(first + i).data());
    }
  });
  return with_plain_affinity(graph_from_rows(columns, weights));
}

}  // namespace lnrsi

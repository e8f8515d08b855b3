#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "base/lanes.hpp"
#include "base/pages.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "cuts/spectral/coarsen.hpp"
#include "cuts/spectral/spectral.hpp"
#include "cuts/spectral/subspace_iteration.hpp"
#include "linalg/decompositions.hpp"

namespace lnrsi {
namespace {

/// With fewer points than these, in all or per column of the block, LAPACK is faster.
constexpr Index kLeastIteratedPoints = 64;
constexpr Index kLeastPointsPerColumn = 4;
/// With more points than these, a start from a coarser graph pays.
constexpr Index kLeastCoarsenedPoints = 1500;
constexpr Index kCoarsenedPointsPerColumn = 100;

/// Spare columns put a gap between the wanted eigenvalues and the damped ones.
Index block_width(Index wanted) {
  return (wanted + std::max<Index>(2, wanted / 5) + kLanes - 1) / kLanes * kLanes;
}

bool suits_lapack(const Laplacian& laplacian, Index width) {
  return laplacian.size() - laplacian.components <
         std::max(kLeastIteratedPoints, kLeastPointsPerColumn * width);
}

Vector component_masses(const Laplacian& laplacian) {
  Vector masses = Vector::Zero(laplacian.components);
  for (Index i = 0; i < laplacian.size(); ++i) masses[laplacian.component[i]] += laplacian.mass[i];
  return masses;
}

RitzPairs lapack_pairs(const Laplacian& laplacian, Index count) {
  const Index n = laplacian.size();
  require_memory(32.0 * n * n, text("finding ", count, " eigenvectors for ", n, " points"),
                 "ask for fewer groups");
  const Vector root = laplacian.mass.cwiseSqrt();
  const Vector masses = component_masses(laplacian);
  const double beyond = 1.5 * laplacian.upper_bound() + 1e-30;
  // Negated, so that the wanted pairs are the largest, with the null space moved to the far end.
  Matrix negated = Matrix::Zero(n, n);
  for (Index i = 0; i < n; ++i) {
    const int component = laplacian.component[i];
    const double factor = -beyond * root[i] / masses[component];
    for (Index j = 0; j < n; ++j) {
      if (laplacian.component[j] == component) negated(i, j) = factor * root[j];
    }
  }
  for (Index i = 0; i < n; ++i) {
    for (int edge = laplacian.begin[i]; edge < laplacian.end[i]; ++edge) {
      // Half of each edge comes from either end, which keeps the matrix exactly symmetric.
      const int j = laplacian.columns[edge];
      const double half = 0.5 * laplacian.rates[edge];
      const double ratio = root[i] / root[j];
      negated(i, j) += half * ratio;
      negated(j, i) += half * ratio;
      negated(i, i) -= half;
      negated(j, j) -= half * ratio * ratio;
    }
  }
  const auto pairs = symmetric_eigen(std::move(negated), count);
  return {(-pairs.values).cwiseMax(0),
          (root.cwiseInverse().asDiagonal() * pairs.vectors.transpose()).cast<float>(),
          {.status = Status::converged, .objective = -pairs.values.sum()}};
}

MatrixF random_block(const Laplacian& laplacian, Index width, std::uint64_t seed) {
  Random random(seed);
  MatrixF block(laplacian.size(), width);
  for (Index i = 0; i < block.rows(); ++i) {
    const double scale = 1 / std::sqrt(laplacian.mass[i] * block.rows());
    for (float& value : block.row(i)) value = static_cast<float>(scale * (random.uniform() - 0.5));
  }
  return block;
}

/// On a large graph, the rough eigenvectors of a coarser one, found in the same way. They settle
/// the long-range shape, which products with the graph would spread only one edge at a time.
MatrixF starting_block(const Laplacian& fine, Index wanted, std::uint64_t seed) {
  const Index width = block_width(wanted);
  if (fine.size() < std::max(kLeastCoarsenedPoints, kCoarsenedPointsPerColumn * width)) {
    return random_block(fine, width, seed);
  }
  const Coarsening coarsening = coarsen(fine);
  const Laplacian& coarse = coarsening.laplacian;
  if (coarse.size() - coarse.components < width || 2 * coarse.size() > fine.size()) {
    return random_block(fine, width, seed);
  }
  const RitzPairs pairs =
      suits_lapack(coarse, width)
          ? lapack_pairs(coarse, width)
          : iterate_subspace(coarse, starting_block(coarse, wanted, seed), {.wanted = wanted});
  if (pairs.convergence.status == Status::breakdown) return random_block(fine, width, seed);
  auto block = on_huge_pages<MatrixF>(fine.size(), width);
  parallel_each(fine.size(), fine.rows_per_task(),
                [&](Index i) { block.row(i) = pairs.vectors.row(coarsening.aggregate[i]); });
  return block;
}

RitzPairs lowest_pairs(const Laplacian& laplacian, Index wanted, const SpectrumOptions& options) {
  if (wanted == 0) return {.convergence = {.status = Status::converged}};
  if (suits_lapack(laplacian, block_width(wanted))) return lapack_pairs(laplacian, wanted);
  require_memory(12.0 * laplacian.size() * block_width(wanted) + 16.0 * laplacian.rates.size(),
                 text("finding ", wanted, " eigenvectors for ", laplacian.size(), " points"),
                 "ask for fewer groups");
  const Index accurate =
      options.accurate ? std::clamp<Index>(*options.accurate - laplacian.components, 0, wanted)
                       : wanted;
  RitzPairs pairs = iterate_subspace(laplacian, starting_block(laplacian, wanted, options.seed),
                                     {wanted, accurate, options.tolerance});
  if (pairs.convergence.status == Status::breakdown) {
    throw std::runtime_error("the eigen-solver broke down; is the affinity finite and symmetric?");
  }
  return pairs;
}

Graph positive_entries(const MatrixF& dense) {
  Graph graph(dense.rows(), dense.cols());
  // One spare slot lets the loop store before it knows whether to keep, with no branch.
  graph.resizeNonZeros((dense.array() > 0).count() + 1);
  int* const columns = graph.innerIndexPtr();
  float* const values = graph.valuePtr();
  int next = 0;
  for (Index i = 0; i < dense.rows(); ++i) {
    for (int j = 0; j < dense.cols(); ++j) {
      const float value = dense(i, j);
      columns[next] = j;
      values[next] = value;
      next += value > 0 ? 1 : 0;
    }
    graph.outerIndexPtr()[i + 1] = next;
  }
  graph.resizeNonZeros(next);
  return graph;
}

}  // namespace

Spectrum laplacian_spectrum(const Graph& affinity, int count, const SpectrumOptions& options) {
  Components components = connected_components(affinity);
  const Index total = std::min<Index>(count, std::ssize(components.order));
  const Index zeros = std::min<Index>(total, components.count);
  const Index wanted = total - zeros;
  const Laplacian laplacian = make_laplacian(affinity, components);
  RitzPairs pairs = lowest_pairs(laplacian, wanted, options);

  Spectrum spectrum{.values = Vector::Zero(total),
                    .vectors = on_huge_pages<MatrixF>(affinity.rows(), total),
                    .component = std::move(components.labels),
                    .components = components.count,
                    .convergence = std::move(pairs.convergence)};
  // Rounding can swap values that are equal, or nearly so.
  std::vector<Index> ascending(wanted);
  std::iota(ascending.begin(), ascending.end(), 0);
  std::ranges::stable_sort(ascending, {}, [&](Index j) { return pairs.values[j]; });
  for (Index j = 0; j < wanted; ++j) spectrum.values[zeros + j] = pairs.values[ascending[j]];

  const Vector masses = component_masses(laplacian);
  parallel_blocks(affinity.rows(), laplacian.rows_per_task(), [&](Index first, Index rows) {
    spectrum.vectors.middleRows(first, rows).setZero();
  });
  parallel_each(laplacian.size(), laplacian.rows_per_task(), [&](Index i) {
    auto row = spectrum.vectors.row(components.order[i]);
    const double root = std::sqrt(laplacian.mass[i]);
    const int component = laplacian.component[i];
    if (component < zeros) row[component] = root / std::sqrt(masses[component]);
    for (Index j = 0; j < wanted; ++j) row[zeros + j] = root * pairs.vectors(i, ascending[j]);
  });
  return spectrum;
}

Spectrum laplacian_spectrum(const MatrixF& affinity, int count, const SpectrumOptions& options) {
  return laplacian_spectrum(positive_entries(affinity), count, options);
}

}  // namespace lnrsi

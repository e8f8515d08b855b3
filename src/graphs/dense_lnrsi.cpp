#include "graphs/dense_lnrsi.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/job.hpp"
#include "graphs/affinity.hpp"
#include "graphs/row_space.hpp"
#include "graphs/span_directions.hpp"
#include "graphs/strongest.hpp"
#include "solvers/dense.hpp"

namespace lnrsi {
namespace {

/// Labels settle earlier, but the weights between groups need this to vanish.
constexpr double kDenseTolerance = 1e-3;
constexpr int kDenseIterations = 2000;
/// Tighter tolerances than this are solved in double precision.
constexpr double kFloatTolerance = 1e-3;
/// The fit times the squared singular value at the edge of the noise.
/// The nuclear norm needs more, as it drops weak directions where the other only shrinks them.
constexpr double kFrobeniusGain = 2;
constexpr double kNuclearGain = 4;
/// The most locality, as a share of the weight at which a point would use only itself.
constexpr double kLocalityOverCollapse = 0.25;
/// And over rank / n, the size of a typical coefficient. This keeps Z's rank from growing with n.
constexpr double kLocalityOverLeverage = 8;
/// The nuclear norm's graph compares rows of Z, which must overlap, so it takes this share of that.
constexpr double kNuclearLocality = 0.5;
/// A spectrum this long with no edge in it is flat: heavy noise, or subspaces that fill the space.
constexpr Index kFlatSpectrum = 50;

/// A unit point that uses only itself pulls on another by their cosine times fit / (1 + fit).
double default_locality(const RowSpace& space, double squared_fit) {
  const double gain = squared_fit * space.mean_squared_length();
  return std::min(
      kLocalityOverCollapse / (1 + 1 / gain),
      kLocalityOverLeverage * static_cast<double>(space.signal_rank) / space.basis.rows());
}

/// Fitting every direction of a flat spectrum tightly would whiten all structure away.
void place_missing_edge(Index features, RowSpace& space) {
  const Index rank = space.singular.size();
  if (space.noiseless || space.signal_rank < features || rank < kFlatSpectrum) return;
  space.noise_edge = space.singular[rank / 2];
}

struct DenseSettings {
  LowRank low_rank;
  Loss loss;
  double fit;
  double squared_fit;  ///< The fit of the squared loss that is like it. It sets the whitening.
  double locality;
  DenseSchedule schedule;
};

/// Z is nearly a Gram matrix, so over its diagonal it holds cosines, whatever each point's
/// leverage. Squaring them sharpens the graph.
Graph squared_cosines(const Graph& coefficients, const VectorF& diagonal) {
  Graph affinity = symmetrised(coefficients);
  for (Index i = 0; i < affinity.rows(); ++i) {
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      const float cosine =
          edge.value() / std::max(edge.value(), std::sqrt(diagonal[i] * diagonal[edge.index()]));
      edge.valueRef() = cosine * cosine;
    }
  }
  return affinity;
}

/// The nuclear form's graph: the fourth powers of the cosines between span_directions().
Graph span_cosines(const MatrixF& coefficients, Index kept, std::uint64_t seed) {
  const MatrixF directions = span_directions(coefficients);
  Graph cosines = strongest_products(directions, directions, kept, seed);
  cosines.coeffs() = cosines.coeffs().square().square();
  return symmetrised(cosines);
}

template <typename Scalar>
LearnedGraph dense_graphs(const RowSpace& space, const DenseSettings& settings, Index kept,
                          std::uint64_t seed, Summary& summary) {
  DenseProblem<Scalar> problem{space.basis.cast<Scalar>(), space.singular, {},
                               settings.low_rank,          settings.loss,  settings.fit};
  problem.cost = locality_cost(problem.basis, space.singular, settings.squared_fit,
                               settings.locality, Signs::flipped);
  DenseSolution<Scalar> solution = solve_dense(problem, settings.schedule);
  summary.record(std::move(solution.convergence));
  LearnedGraph graphs{strongest_weights(space.basis.rows(), kept, [&](Index first, MatrixF& block) {
    block = solution.coefficients.middleRows(first, block.rows()).template cast<float>();
  })};
  const auto& coefficients = solution.coefficients;
  graphs.affinity =
      settings.low_rank == LowRank::nuclear
          ? span_cosines(coefficients.template cast<float>(), kept, seed)
          : squared_cosines(graphs.representation, coefficients.diagonal().template cast<float>());
  return graphs;
}

}  // namespace

LearnedGraph learn_dense_lnrsi(const MethodInput& input, Summary& summary) {
  const Parameters& given = input.parameters;
  const Loss loss = given.loss.value_or(Loss::squared);
  const DenseSchedule schedule{.solver = given.solver.value_or(Solver::admm),
                               .iterations = given.max_iterations.value_or(kDenseIterations),
                               .tolerance = given.tolerance.value_or(kDenseTolerance)};
  const LowRank low_rank = given.low_rank.value_or(
      schedule.solver == Solver::ladmap ? LowRank::nuclear : LowRank::frobenius);
  const bool single = schedule.tolerance >= kFloatTolerance;
  const auto n = static_cast<double>(input.points.rows());
  const double bytes = dense_matrices(low_rank, schedule.solver) * n * n * (single ? 4 : 8);
  const Index kept = kept_weights(input, "the dense form of lnrsi", summary, bytes);

  RowSpace space = find_cleaned_row_space(subspace_points(input, summary), input, summary);
  const Stage stage("represent", summary);
  // Fitting the noise exactly would leave each point with only itself.
  if (loss == Loss::exact) space.keep_leading(space.signal_rank);
  place_missing_edge(input.points.cols(), space);
  const bool is_nuclear = low_rank == LowRank::nuclear;
  const double gain = is_nuclear ? kNuclearGain : kFrobeniusGain;
  const double fit = given.fit.value_or(gain * space.default_fit(loss));
  const double squared_fit = loss == Loss::squared ? fit : gain * space.default_fit(Loss::squared);
  const double locality = given.locality.value_or((is_nuclear ? kNuclearLocality : 1) *
                                                  default_locality(space, squared_fit));
  const DenseSettings settings{low_rank, loss, fit, squared_fit, locality, schedule};
  summary.set("low_rank", std::string(name(low_rank)));
  summary.set("solver", std::string(name(schedule.solver)));
  summary.set("loss", std::string(name(loss)));
  summary.set("rank", std::int64_t{space.singular.size()});
  if (loss != Loss::exact) summary.set("fit", settings.fit);
  summary.set("locality", settings.locality);
  summary.set("tolerance", schedule.tolerance);
  return single ? dense_graphs<float>(space, settings, kept, input.seed, summary)
                : dense_graphs<double>(space, settings, kept, input.seed, summary);
}

}  // namespace lnrsi

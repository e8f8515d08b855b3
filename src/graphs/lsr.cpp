#include "graphs/lsr.hpp"

#include <utility>

#include "base/job.hpp"
#include "graphs/row_space.hpp"
#include "graphs/strongest.hpp"

namespace lnrsi {
namespace {

/// Below this, what a point leaves of itself is rounding error.
constexpr double kLeastSelfResidual = 1e-12;

}  // namespace

// Z = U diag(g / (g + 1)) U^T with g = fit * singular^2. Leaving a point out of its own regression
// divides its row by 1 - Z_ii, and likewise its share of the objective, which is Z_ii / 2.
LearnedGraph learn_lsr(const MethodInput& input, Summary& summary) {
  const Index kept = kept_weights(input, "lsr", summary);
  const RowSpace space = find_row_space(subspace_points(input, summary), input, summary);
  const Stage stage("represent", summary);
  const double fit = input.parameters.fit.value_or(space.default_fit(Loss::squared));
  const bool zero_diagonal = input.parameters.zero_diagonal.value_or(true);
  summary.set("fit", fit);
  summary.set("zero_diagonal", zero_diagonal);

  const Index n = space.basis.rows();
  const Vector shares = 1 / (1 + 1 / (fit * space.singular.array().square()));
  const Vector own = space.basis.cwiseAbs2() * shares;
  Vector row_scales = Vector::Ones(n);
  if (zero_diagonal) row_scales = (1 - own.array()).max(kLeastSelfResidual).inverse();
  summary.record({.status = Status::converged, .objective = own.dot(row_scales) / 2});

  const MatrixF left = (row_scales.asDiagonal() * space.basis * shares.asDiagonal()).cast<float>();
  Graph weights = strongest_products(left, space.basis.cast<float>(), kept, input.seed);
  if (zero_diagonal) weights.prune([](Index row, Index column, float) { return row != column; });
  return with_plain_affinity(std::move(weights));
}

}  // namespace lnrsi

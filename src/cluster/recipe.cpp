#include "cluster/recipe.hpp"

#include <algorithm>
#include <array>

#include "affinity/affinity.hpp"
#include "runtime/job.hpp"

namespace lnrsi {
namespace {

struct StyleSettings {
  std::string_view name;
  int neighbours;
  /// The neighbours may number at most this many times a group's size.
  int reach;
  double fit;
  double locality;
  /// The weight of an edge in itself, beside 1 for being chosen from both ends.
  float one_sided;
};

// In the order of the enumeration.
constexpr std::array<StyleSettings, 4> kStyles{{{"even", 10, 1, 0.05, 0, 0.15F},
                                                {"fitted", 10, 1, 0.15, 0.2, 0.3F},
                                                {"tight", 30, 2, 20, 0.01, 2},
                                                {"curve", 10, 1, 50, 0.004, 0.15F}}};
/// What a curve's other neighbours weigh: enough to join its broken pieces, too little to matter.
constexpr float kCurveBackground = 3e-4F;
/// Ties a copy to its original more firmly than the original's edges hold it.
constexpr float kCopyWeight = 2;
constexpr Index kRecipeBlock = 1024;

const StyleSettings& settings_of(Style style) {
  return kStyles.at(static_cast<std::size_t>(style));
}

/// Each point's weights as shares of their sum.
MatrixF weight_shares(const GraphRows& rows) {
  const VectorF sums = rows.weights.rowwise().sum();
  return (sums.array() > 0).select(sums.cwiseInverse(), 0).asDiagonal() * rows.weights;
}

/// 1 on each point's two strongest edges, else 0.
MatrixF strongest_pairs(MatrixF weights) {
  MatrixF marks = MatrixF::Zero(weights.rows(), weights.cols());
  for (Index i = 0; i < weights.rows() && weights.cols() > 0; ++i) {
    for (int pick = 0; pick < 2; ++pick) {
      Index best = 0;
      if (weights.row(i).maxCoeff(&best) > 0) marks(i, best) = 1;
      weights(i, best) = 0;
    }
  }
  return marks;
}

/// For each edge, the lesser of its weight and the weight that its other end returns.
MatrixF returned_weights(const RowMatrix<int>& neighbours, const MatrixF& weights) {
  MatrixF returned = MatrixF::Zero(weights.rows(), weights.cols());
  parallel_blocks(weights.rows(), kRecipeBlock, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      for (Index j = 0; j < weights.cols(); ++j) {
        if (weights(i, j) == 0) continue;
        const int other = neighbours(i, j);
        const auto theirs = neighbours.row(other);
        const Index back = std::find(theirs.begin(), theirs.end(), i) - theirs.begin();
        if (back < weights.cols()) returned(i, j) = std::min(weights(i, j), weights(other, back));
      }
    }
  });
  return returned;
}

}  // namespace

std::string_view name(Style style) { return settings_of(style).name; }

Recipe make_recipe(Style style, Metric metric, Index group_size, const Parameters& parameters) {
  const StyleSettings& settings = settings_of(style);
  const Index most = std::max<Index>(2, settings.reach * group_size);
  LocalOptions local{.metric = metric,
                     .neighbours = parameters.neighbours.value_or(
                         static_cast<int>(std::min<Index>(settings.neighbours, most))),
                     .fit = parameters.fit.value_or(settings.fit),
                     .locality = parameters.locality.value_or(settings.locality)};
  local.tolerance = parameters.tolerance.value_or(local.tolerance);
  local.max_iterations = parameters.max_iterations.value_or(local.max_iterations);
  return {style, local};
}

Graph recipe_affinity(Style style, const GraphRows& rows) {
  MatrixF weights = weight_shares(rows);
  if (style == Style::curve) {
    const VectorF linked = (weights.rowwise().sum().array() > 0).cast<float>();
    weights = (strongest_pairs(weights) / 2).colwise() + kCurveBackground * linked;
  }
  const float one_sided = settings_of(style).one_sided;
  weights = (returned_weights(rows.neighbours, weights) + one_sided * weights) / (1 + one_sided);
  for (Index i = 0; i < weights.rows(); ++i) {
    if (rows.original[i] != i && rows.original[i] != kRejected) weights(i, 0) = kCopyWeight;
  }
  return symmetrised(graph_from_rows(rows.neighbours, weights));
}

double curve_share(const GraphRows& rows) {
  const MatrixF shares = weight_shares(rows);
  const MatrixF returned = returned_weights(rows.neighbours, strongest_pairs(shares));
  return returned.cwiseProduct(shares).sum() / std::max(1.0F, shares.sum());
}

}  // namespace lnrsi

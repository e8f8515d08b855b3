#include "cluster/recipe.hpp"

#include <algorithm>
#include <array>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "graphs/affinity.hpp"
#include "linalg/sparse.hpp"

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

/// A matrix shaped like `weights`, whose rows change(i, row) works out from theirs.
template <typename Change>
MatrixF with_rows_changed(const MatrixF& weights, const Change& change) {
  auto changed = on_huge_pages<MatrixF>(weights.rows(), weights.cols());
  parallel_blocks(weights.rows(), kRecipeBlock, [&](Index first, Index count) {
    changed.middleRows(first, count) = weights.middleRows(first, count);
    for (Index i = first; i < first + count; ++i) change(i, changed.row(i));
  });
  return changed;
}

/// Each point's weights as shares of their sum.
MatrixF weight_shares(const GraphRows& rows) {
  return with_rows_changed(rows.weights, [](Index, auto row) {
    const float sum = row.sum();
    row *= sum > 0 ? 1 / sum : 0;
  });
}

/// `strong` on each point's two strongest edges, and `background` on all edges of a linked point.
MatrixF strongest_pairs(const MatrixF& weights, float strong, float background) {
  return with_rows_changed(weights, [&](Index, auto row) {
    const float linked = row.sum() > 0 ? background : 0;
    for (int pick = 0; pick < 2 && row.size() > 0; ++pick) {
      Index best = 0;
      if (row.maxCoeff(&best) > 0) row[best] = -strong;
    }
    row = (-row.array()).max(0) + linked;
  });
}

/// For each edge, `own` times its weight, plus `mutual` times the lesser of that weight and the one
/// that its other end returns.
MatrixF with_returns(const RowMatrix<int>& neighbours, const MatrixF& weights, float own,
                     float mutual) {
  return with_rows_changed(weights, [&](Index i, auto row) {
    const Index ahead = std::min(i + 2, weights.rows() - 1);
    for (Index j = 0; j < row.size(); ++j) {
      prefetch_row(neighbours, neighbours(ahead, j));
      prefetch_row(weights, neighbours(ahead, j));
      if (row[j] == 0) continue;
      const int* const theirs = &neighbours.coeffRef(neighbours(i, j), 0);
      const float* const their_weights = &weights.coeffRef(neighbours(i, j), 0);
      float returned = 0;
      for (Index back = 0; back < row.size(); ++back) {
        returned += static_cast<float>(theirs[back] == i) * their_weights[back];
      }
      row[j] = own * row[j] + mutual * std::min(row[j], returned);
    }
  });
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
  if (style == Style::curve) weights = strongest_pairs(weights, 0.5F, kCurveBackground);
  const float one_sided = settings_of(style).one_sided;
  weights =
      with_returns(rows.neighbours, weights, one_sided / (1 + one_sided), 1 / (1 + one_sided));
  for (Index i = 0; i < weights.rows(); ++i) {
    if (rows.original[i] != i && rows.original[i] != kRejected) weights(i, 0) = kCopyWeight;
  }
  return symmetrised(graph_from_rows(rows.neighbours, weights));
}

double curve_share(const GraphRows& rows) {
  const MatrixF shares = weight_shares(rows);
  const MatrixF returned = with_returns(rows.neighbours, strongest_pairs(shares, 1, 0), 0, 1);
  return returned.cwiseProduct(shares).sum() / std::max(1.0F, shares.sum());
}

}  // namespace lnrsi

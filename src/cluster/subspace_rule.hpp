#pragma once

#include "graphs/neighbourhoods.hpp"
#include "lnrsi/model.hpp"

namespace lnrsi {

/// Where subspaces meet, a point's nearest exemplars are often of another group. This rule asks
/// instead whose exemplars span it: each group is a Gaussian about 0, seen by angle.
class SubspaceRule {
 public:
  explicit SubspaceRule(const Model& model);

  /// For a tile of unit rows: one column for each of Model::groups().
  [[nodiscard]] MatrixF probabilities(const MatrixF& points) const;

 private:
  MatrixF whitening_;  ///< Each group's square matrix, side by side.
  VectorF priors_;     ///< The logarithms of their determinants.
};

/// Whether the rule gives the nodes their labels far more often than their neighbours would.
[[nodiscard]] bool suits_subspace_rule(const Model& model, const Neighbourhoods& near,
                                       const Labels& labels);

}  // namespace lnrsi

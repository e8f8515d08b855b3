#pragma once

#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// A mixture of Gaussians that share one covariance. It learns the directions that tell the groups
/// apart, and their sizes, from few enough numbers to suit any group.
class SharedGaussian {
 public:
  /// `counts` says how many points each row stands for. Both must outlive it.
  SharedGaussian(const MatrixF& points, const VectorF& counts);

  /// Moves each point to its likeliest group and fits again, until few move. No group empties.
  [[nodiscard]] Labels refined(Labels labels, int most_rounds = 15) const;

  /// Each point's probability of each group, under the mixture that these shares give. `pull` is
  /// each point's say in its groups' centres.
  [[nodiscard]] MatrixF probabilities(const MatrixF& shares, const VectorF& pull) const;

 private:
  /// A point's log-likelihood in each group, up to a constant, is its row times the slopes, plus
  /// the offsets.
  struct Scores {
    MatrixF slopes;
    Eigen::RowVectorXf offsets;
  };
  [[nodiscard]] Scores scores_for(const Matrix& sums, const Vector& sizes,
                                  const Matrix& centres) const;

  const MatrixF& points_;
  const VectorF& counts_;
  Matrix moments_;
};

}  // namespace lnrsi

#pragma once

#include <vector>

#include "linalg/metric.hpp"
#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// A Gaussian for each group, whose covariance is shrunk towards a sphere by one amount that
/// maximises the leave-one-out likelihood. That spans round blobs to flat subspaces with no
/// dimension to choose. For angles the Gaussian is centred and only its directions count.
class GroupModels {
 public:
  /// `weights` holds each point's say in its own group's model, from 0 to 1.
  GroupModels(const ConstRef<float>& points, Metric metric, const Labels& labels, int k,
              const VectorF& weights);

  struct Fit {
    VectorF distances;  ///< Squared Mahalanobis distances.
    VectorF log_likelihoods;
  };

  /// How a group explains the listed points, ascending, each left out of the model if it is in it.
  [[nodiscard]] Fit fit(int group, const std::vector<Index>& rows) const;

  /// Squared distances under one heavy shrinkage, which leaves only a group's strong directions.
  /// For angles they compare between groups as distances from the subspaces do.
  [[nodiscard]] VectorF residuals(int group, const std::vector<Index>& rows) const;

  /// False for a group with too few distinct points to model.
  [[nodiscard]] bool has(int group) const { return groups_[group].mass > 0; }

  /// The mean leave-one-out log-likelihood of the points in their own groups; minus infinity
  /// if some group has no model.
  [[nodiscard]] double log_likelihood() const { return log_likelihood_; }

  /// Whether the covariances are mostly sphere, as those of compact blobs are.
  [[nodiscard]] bool is_round() const { return shrinkage_ > 0.8; }

 private:
  struct Group {
    std::vector<Index> rows;  ///< The members that it was fitted on.
    double mass = 0;          ///< Their total weight.
    double share = 0;         ///< The group's share of all points.
    Eigen::RowVectorXf centre;
    MatrixF axes;
    Vector scatter;  ///< Along each axis.
  };

  /// Squared coordinates on a group's axes, then what is left; and each point's weight in it.
  struct Projected {
    MatrixF squares;
    VectorF weights;
  };

  void fit_group(Group& group, const std::vector<Index>& members) const;
  [[nodiscard]] Projected project(const Group& group, const std::vector<Index>& rows) const;
  [[nodiscard]] Fit evaluate(const Group& group, const Projected& projected,
                             double shrinkage) const;

  ConstRef<float> points_;
  Metric metric_;
  VectorF weights_;
  std::vector<Group> groups_;
  double shrinkage_ = 0;
  double log_likelihood_ = 0;
};

}  // namespace lnrsi

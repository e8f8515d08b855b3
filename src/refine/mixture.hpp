#pragma once

#include <optional>

#include "refine/group_models.hpp"

namespace lnrsi {

/// Points in their space, each with a few near points, nearest first.
struct Surroundings {
  ConstRef<float> points;
  Metric metric;
  const RowMatrix<int>& neighbours;
};

/// Groups with their models, refitted as points move and as outliers lose their say.
class Mixture {
 public:
  Mixture(const Surroundings& data, Labels start, int k);

  /// Moves each point to the best of its neighbours' groups. Returns whether any moved.
  bool reassign();

  /// Fits the models, then gives each point its say in the next fit.
  void refit();

  /// Each point's squared distance from its group's model, once outliers have no say in it.
  const VectorF& robust_distances();

  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] const GroupModels& models() const { return *models_; }

 private:
  const Surroundings& data_;
  Labels labels_;
  int k_;
  VectorF weights_;
  VectorF distances_;
  VectorF log_likelihoods_;
  float unsettled_ = 0;  ///< The mean change in say at the last fit.
  std::optional<GroupModels> models_;
};

}  // namespace lnrsi

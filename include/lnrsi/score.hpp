#pragma once

#include <Eigen/Core>

#include "lnrsi/types.hpp"

namespace lnrsi {

struct Score {
  /// Share of points mislabelled under the best one-to-one matching, from 0 to 1.
  double error = 0;
  double nmi = 0;  ///< Mutual information over the mean of the two entropies.
  double ari = 0;  ///< Adjusted Rand index.
};

/// Compares two labellings of the same points. Any integers serve as labels.
[[nodiscard]] Score score(const Labels& labels, const Labels& truth);

}  // namespace lnrsi

#pragma once

#include <vector>

#include <Eigen/SparseCore>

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

/// How the groups of one labelling overlap the classes of another.
struct Confusion {
  std::vector<int> groups;   ///< The distinct labels, ascending: one for each row.
  std::vector<int> classes;  ///< The distinct true labels, ascending: one for each column.
  Eigen::SparseMatrix<int, Eigen::RowMajor> counts;
  /// For each row, its column in the best one-to-one matching, or -1 if it has none.
  std::vector<int> matches;
};

[[nodiscard]] Confusion confusion(const Labels& labels, const Labels& truth);

/// The same groups numbered from 0 by first appearance. kRejected stays as it is.
[[nodiscard]] Labels renumber(Labels labels);

}  // namespace lnrsi

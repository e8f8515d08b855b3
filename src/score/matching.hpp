#pragma once

#include <vector>

#include <Eigen/SparseCore>

namespace lnrsi {

/// For each row, its column in a one-to-one matching of greatest total weight, or -1.
/// Only stored entries, which must be positive, can be matched.
[[nodiscard]] std::vector<int> heaviest_matching(
    const Eigen::SparseMatrix<int, Eigen::RowMajor>& weights);

}  // namespace lnrsi

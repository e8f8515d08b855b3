#pragma once

#include <cstdint>

#include "cuts/nearness.hpp"

// A few yes-or-no answers can fall in so few ways that nearly all of them occur. The distinct rows
// then show no groups. Only their counts do.
namespace lnrsi {

/// k-means in which each row counts as often as it occurs.
[[nodiscard]] Labels cut_by_piles(const Positions& positions, int k, std::uint64_t seed);

/// How many rows are far commoner than all those next to them. It is at least 1.
[[nodiscard]] int count_piles(const Positions& positions, const RowMatrix<int>& near);

/// The probability of each row's own group, under Gaussians with a shared covariance.
[[nodiscard]] VectorF own_probabilities(const MatrixF& points, const VectorF& counts,
                                        const Labels& labels);

}  // namespace lnrsi

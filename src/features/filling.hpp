#pragma once

#include <cstdint>

#include "lnrsi/types.hpp"

namespace lnrsi {

/// Fills missing entries from a low-rank model of the data; with no components, by the means.
struct Filling {
  Matrix mean;   ///< 1 x d.
  Matrix scale;  ///< 1 x d: each feature's spread.
  /// rank x d: principal directions, each shortened by the share of it that is noise.
  Matrix components;
};

/// Learns the model by soft imputation (Mazumder, Hastie and Tibshirani, 2010). A sample without
/// NaN gets no components, since it is unlikely that they would ever be used.
[[nodiscard]] Filling fit_filling(const Points& sample, std::uint64_t seed);

/// Replaces each NaN, from its own row alone.
void fill_missing(const Filling& filling, Matrix& rows);

}  // namespace lnrsi

#pragma once

#include <vector>

#include "rpca/factors.hpp"

namespace lnrsi {

struct NoisyFit {
  Factors factors;  ///< The rows of `right` are orthonormal.
  Vector noise;     ///< Each column's deviation, which is a little less than its unit.
};

/// Takes turns at three steps: find each column's noise, put the low-rank part in place of errors
/// and NaN, and keep the principal components that stand out of the noise.
///
/// The data's columns are of about unit size, and options.noise is in that unit. `rough` is the
/// convex solver's answer, whose `ending` is carried on. Only its components down to the widest gap
/// are trusted: it bends weaker ones to fit runs of errors, such as a video's foreground.
/// Columns that are not among the `varying` take at least the usual noise of those.
[[nodiscard]] NoisyFit fit_beside_noise(const Matrix& data, const std::vector<Index>& varying,
                                        RpcaResult rough, const RpcaOptions& options,
                                        Convergence& ending);

}  // namespace lnrsi

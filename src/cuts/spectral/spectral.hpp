#pragma once

#include <cstdint>
#include <optional>

#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The low end of a graph's normalised Laplacian, I - D^-1/2 A D^-1/2. Isolated points are set
/// aside: they add no eigenvalue, and their rows are zero.
struct Spectrum {
  Vector values;    ///< Ascending, starting with an exact 0 per component. May be fewer than asked.
  MatrixF vectors;  ///< n x values.size().
  Labels component;  ///< Of each point, largest component first; kRejected if isolated.
  int components = 0;
  Convergence convergence;
};

struct SpectrumOptions {
  /// The residual norm at which an eigenpair is accepted.
  double tolerance = 1e-4;
  std::uint64_t seed = 0;
  /// How many leading pairs must meet the tolerance; left empty, all of them. The others, which
  /// serve to measure a gap, get values within a few per cent for much less work.
  std::optional<int> accurate;
};

/// The `count` smallest eigenpairs for a symmetric, nonnegative affinity.
[[nodiscard]] Spectrum laplacian_spectrum(const Graph& affinity, int count,
                                          const SpectrumOptions& options = {});
[[nodiscard]] Spectrum laplacian_spectrum(const MatrixF& affinity, int count,
                                          const SpectrumOptions& options = {});

/// k groups from the first k eigenvectors. With k components or more, those are the groups, and
/// each further one joins the group that is then smallest. Isolated points get kRejected.
[[nodiscard]] Labels cut_spectrum(const Spectrum& spectrum, int k, std::uint64_t seed);

}  // namespace lnrsi

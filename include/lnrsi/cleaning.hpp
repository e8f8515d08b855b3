#pragma once

#include <cstdint>
#include <optional>

#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

struct CleaningOptions {
  /// Weight of the error, > 0; lower cleans more, and 1 or more changes nothing. Left empty, it is
  /// set so that only points which stand out from the rest change much.
  std::optional<double> gamma;
  /// Picks the sample that large data's subspace is learned on.
  std::uint64_t seed = 0;
  Execution execution;
};

/// What apply_cleaning() needs, as plain arrays. With no components it changes nothing.
struct CleaningModel {
  double gamma = 1;
  Matrix components;       ///< rank x d: the right singular vectors of D.
  Vector singular_values;  ///< Of D.
};

/// Learns the model's cleaning step (Wei and Lin, 2011), whose columns are our rows:
///
///   minimise |D|_* + gamma |E|_2,1  subject to  X = D + E
///
/// Scale the points to one length first, unless lengths carry meaning: long ones look corrupt.
[[nodiscard]] CleaningModel fit_cleaning(const Points& points, const CleaningOptions& options = {});

/// The rows of D for these or any new points, each found on its own. A point of which D would keep
/// almost nothing is returned as it came, since it could not be labelled otherwise.
template <typename Scalar>
[[nodiscard]] RowMatrix<Scalar> apply_cleaning(const CleaningModel& model, const Points& points,
                                               const Execution& execution = {});

/// Both steps: the cleaned data.
[[nodiscard]] Matrix clean_columns(const Points& points, const CleaningOptions& options = {});

}  // namespace lnrsi

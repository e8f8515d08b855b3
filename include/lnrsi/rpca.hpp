#pragma once

#include <optional>
#include <string_view>

#include "lnrsi/execution.hpp"
#include "lnrsi/summary.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

/// The norm of the sparse part: l1 for corrupted entries, l21 for corrupted points (rows).
enum class ErrorNorm { l1, l21 };

[[nodiscard]] std::string_view name(ErrorNorm value);
/// The inverse of name(). Other text throws InputError with the choices.
[[nodiscard]] ErrorNorm parse_error_norm(std::string_view text);

struct RpcaOptions {
  ErrorNorm norm = ErrorNorm::l1;
  /// Weight of the sparse part, > 0; lower moves more into it. It does not depend on the data's
  /// unit. Left empty, it is 1 / sqrt(max(n, d) * observed share) for l1, and is chosen from the
  /// points' leverages for l21. A given weight applies to the columns in their own units, and makes
  /// 0 the default noise.
  std::optional<double> weight;
  /// An upper limit on the rank, from 1 to min(n, d). With it the problem is no longer convex.
  std::optional<int> rank;
  /// Stop once |X - L - S| is at most this share of |L|, and the dual has settled. In (0, 1).
  double tolerance = 1e-7;
  /// At least 1. Reaching it returns the last iterate as Status::iteration_limit.
  int max_iterations = 1000;
  Execution execution;
  /// The deviation of the dense noise, in the data's unit; 0 gives the exact split. Left empty, it
  /// is found for each column, and is 0 if the data has none.
  std::optional<double> noise;
};

/// What robust_transform() needs.
struct RpcaModel {
  ErrorNorm norm = ErrorNorm::l1;
  double weight = 0;
  Matrix components;       ///< rank x d: the right singular vectors of the low-rank part.
  Vector singular_values;  ///< Largest first.
  /// The unit in which each column was fitted. With noise, that is the error with which the other
  /// columns predict it. Empty means 1.
  Vector units;
  bool has_noise = false;
  double error_units = 4;  ///< With noise, a residual of more units than this is an error.
  Index rows = 0;          ///< The number that it was fitted on.
};

struct RpcaResult {
  Matrix low_rank;  ///< n x d, with missing entries filled in.
  Matrix sparse;    ///< n x d, zero at missing entries.
  RpcaModel model;
  Summary summary;
  Matrix noise;  ///< n x d, zero at missing entries and wherever `sparse` is not.
};

/// Robust PCA (Candes, Li, Ma and Wright, 2011; for l21, Xu, Caramanis and Sanghavi, 2010):
///
///   minimise |L|_* + weight |S|  subject to  L + S = X wherever X is not NaN
///
/// Columns are first brought to one size. If the data has dense noise N, the solver stops on
/// reaching it, and X = L + S + N: L is then the principal components that stand out of the noise,
/// fitted without the entries of S. Non-convergence is a status.
[[nodiscard]] RpcaResult robust_pca(const Points& points, const RpcaOptions& options = {});

/// The n x rank coordinates of new rows, each found on its own and unmoved by gross errors and
/// NaN. Their product with model.components is the clean rows.
[[nodiscard]] Matrix robust_transform(const RpcaModel& model, const Points& points,
                                      const Execution& execution = {});

struct RpcaSplit {
  Matrix low_rank;
  Matrix sparse;
  Matrix noise;
};

/// New rows' three parts, each row found on its own.
[[nodiscard]] RpcaSplit robust_split(const RpcaModel& model, const Points& points,
                                     const Execution& execution = {});

/// How ordinary each row is: minus the root mean square of its coordinates and residuals, each in
/// its usual size. A row with no errors gets about -1 or more, and an odd one less.
[[nodiscard]] Vector robust_scores(const RpcaModel& model, const Points& points,
                                   const Execution& execution = {});

}  // namespace lnrsi

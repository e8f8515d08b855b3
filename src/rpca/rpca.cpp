#include "lnrsi/rpca.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/checks.hpp"
#include "base/choices.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "rpca/decomposition.hpp"

namespace lnrsi {
namespace {

void check_rpca_options(const RpcaOptions& options, Index n, Index d) {
  check_parameters({.rank = options.rank,
                    .tolerance = options.tolerance,
                    .max_iterations = options.max_iterations},
                   n, d);
  if (options.weight && !(*options.weight > 0 && std::isfinite(*options.weight))) {
    throw InputError(text("weight is ", *options.weight, ", but must be more than 0"));
  }
  if (options.noise && !(*options.noise >= 0 && std::isfinite(*options.noise))) {
    throw InputError(text("noise is ", *options.noise, ", but must be 0 or more"));
  }
}

/// The share of entries that are not NaN. Warns of rows and columns that have none.
double observed_share(const Points& points, Summary& summary) {
  std::vector<bool> row_seen(points.rows());
  std::vector<bool> column_seen(points.cols());
  Index observed = 0;
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index j = 0; j < points.cols(); ++j) {
      if (std::isnan(points(i, j))) continue;
      row_seen[i] = column_seen[j] = true;
      ++observed;
    }
  }
  if (observed == 0) throw InputError("every entry is NaN, so there is nothing to decompose");
  const auto rows = std::count(row_seen.begin(), row_seen.end(), false);
  const auto columns = std::count(column_seen.begin(), column_seen.end(), false);
  if (rows + columns > 0) {
    summary.warn(WarningKind::other,
                 text(rows, " rows and ", columns,
                      " columns are wholly missing; they cannot be recovered, and are zero"));
  }
  return static_cast<double>(observed) / static_cast<double>(points.rows() * points.cols());
}

struct ErrorTotals {
  double share = 0;  ///< Of the entries that are not zero.
  double size = 0;   ///< In the model's norm.
};

ErrorTotals total_errors(const Matrix& sparse, ErrorNorm norm) {
  constexpr Index kCountedEntries = 1U << 18U;
  Vector counts(sparse.rows());
  Vector sizes(sparse.rows());
  parallel_each(sparse.rows(), 1 + kCountedEntries / sparse.cols(), [&](Index i) {
    counts[i] = (sparse.row(i).array() != 0).count();
    sizes[i] = norm == ErrorNorm::l1 ? sparse.row(i).lpNorm<1>() : sparse.row(i).stableNorm();
  });
  return {counts.sum() / sparse.size(), sizes.sum()};
}

void warn_of_an_empty_part(double weight, Index rank, double sparse_share, Summary& summary) {
  if ((rank == 0) == (sparse_share == 0)) return;
  summary.warn(
      WarningKind::other,
      text("with weight ", weight, " the ", rank == 0 ? "low-rank" : "sparse",
           " part is all zero; try a ", rank == 0 ? "higher" : "lower", " weight, or the default"));
}

}  // namespace

std::string_view name(ErrorNorm value) { return value == ErrorNorm::l1 ? "l1" : "l21"; }

ErrorNorm parse_error_norm(std::string_view text) {
  return parse_choice<ErrorNorm>("norm", text,
                                 std::array{name(ErrorNorm::l1), name(ErrorNorm::l21)});
}

RpcaResult robust_pca(const Points& points, const RpcaOptions& options) {
  const Job job(options.execution);
  const Index n = points.rows();
  const Index d = points.cols();
  const bool any_missing = check_points(points, Missing::allowed);
  check_rpca_options(options, n, d);
  const Layout layout(points, options);
  require_memory(decomposition_bytes(layout),
                 text("robust PCA of ", n, " points x ", d, " features"),
                 "fit a sample of the rows, and transform the rest");

  Summary summary;
  const double observed = any_missing ? observed_share(points, summary) : 1;
  RpcaResult result =
      as_stage("robust PCA", summary, [&] { return decompose(points, layout, observed, options); });
  const ErrorTotals errors = total_errors(result.sparse, options.norm);
  const Index rank = result.model.components.rows();
  Convergence ending = *std::move(result.summary.convergence);
  ending.objective = result.model.singular_values.sum() + result.model.weight * errors.size;
  summary.record(std::move(ending));
  summary.set("norm", std::string(name(options.norm)));
  for (const auto& [key, value] : result.summary.settings) summary.set(key, value);
  summary.set("rank", std::int64_t{rank});
  summary.set("sparse_share", errors.share);
  if (any_missing) summary.set("missing_share", 1 - observed);
  if (options.weight) warn_of_an_empty_part(*options.weight, rank, errors.share, summary);
  if (rank == 0 && result.model.has_noise) {
    summary.warn(WarningKind::other,
                 "nothing stands out of the noise, so the low-rank part is all zero");
  }
  result.summary = std::move(summary);
  return result;
}

}  // namespace lnrsi

#include "lnrsi/rpca.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <vector>

#include "base/checks.hpp"
#include "base/choices.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "rpca/leverage.hpp"
#include "rpca/pursuit.hpp"

namespace lnrsi {
namespace {

/// The two results, and the factors and workspace of a decomposition at full rank.
constexpr double kRpcaMatrices = 5;
/// Outside these the answer is the same, L = 0 or S = 0, and the arithmetic could overflow.
constexpr double kLeastUsefulWeight = 1e-12;
constexpr double kMostUsefulWeight = 2;

void check_rpca_options(const RpcaOptions& options, Index n, Index d) {
  check_parameters({.rank = options.rank,
                    .tolerance = options.tolerance,
                    .max_iterations = options.max_iterations},
                   n, d);
  if (options.weight && !(*options.weight > 0 && std::isfinite(*options.weight))) {
    throw InputError(text("weight is ", *options.weight, ", but must be more than 0"));
  }
}

/// The share of entries that are not NaN. Warns of rows and columns that have none.
double observed_share(const Points& points, std::vector<std::string>& warnings) {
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
    warnings.push_back(text(rows, " rows and ", columns,
                            " columns are wholly missing; they cannot be recovered, and are zero"));
  }
  return static_cast<double>(observed) / static_cast<double>(points.rows() * points.cols());
}

double nonzero_share(const Matrix& values) {
  constexpr Index kCountedEntries = 1U << 18U;
  std::atomic<Index> nonzero = 0;
  parallel_blocks(values.size(), kCountedEntries, [&](Index first, Index count) {
    nonzero += count - std::count(values.data() + first, values.data() + first + count, 0.0);
  });
  return static_cast<double>(nonzero) / static_cast<double>(values.size());
}

double default_weight(const Points& points, ErrorNorm norm, double observed) {
  if (norm == ErrorNorm::l21) return separating_row_weight(points);
  return 1 / std::sqrt(observed * static_cast<double>(std::max(points.rows(), points.cols())));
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
  require_memory(kRpcaMatrices * sizeof(double) * n * d,
                 text("robust PCA of ", n, " points x ", d, " features"),
                 "fit a sample of the rows, and transform the rest");
  const bool any_missing = check_points(points, Missing::allowed);
  check_rpca_options(options, n, d);

  Summary summary;
  RpcaResult result;
  const double observed = any_missing ? observed_share(points, summary.warnings) : 1;
  const double weight =
      options.weight ? *options.weight : default_weight(points, options.norm, observed);
  {
    const Stage stage("robust PCA", summary);
    result = pursue_components(points, std::clamp(weight, kLeastUsefulWeight, kMostUsefulWeight),
                               options);
  }
  summary.record(*std::move(result.summary.convergence));
  summary.set("norm", std::string(name(options.norm)));
  summary.set("weight", weight);
  summary.set("rank", std::int64_t{result.model.components.rows()});
  summary.set("sparse_share", nonzero_share(result.sparse));
  if (any_missing) summary.set("missing_share", 1 - observed);
  result.summary = std::move(summary);
  return result;
}

}  // namespace lnrsi

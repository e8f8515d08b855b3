#include "rpca/factors.hpp"

#include <algorithm>
#include <cmath>

#include "base/job.hpp"
#include "base/pages.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "rpca/components.hpp"

namespace lnrsi {
namespace {

constexpr Index kSizedColumns = 64;
constexpr Index kSplitTileEntries = 1U << 15U;
constexpr Index kLeastSplitRows = 8;

/// `sparse` comes holding the data.
LNRSI_VECTORISED void split_entries(const double* low_rank, const double* limits, double relative,
                                    bool keep_noise, Index count, double* sparse, double* noise) {
#pragma omp simd
  for (Index j = 0; j < count; ++j) {
    const double residual = sparse[j] - low_rank[j];
    const double limit = limits[j] + relative * std::abs(low_rank[j]);
    // NaN fails both tests.
    sparse[j] = std::abs(residual) > limit ? residual : 0;
    noise[j] = keep_noise && std::abs(residual) <= limit ? residual : 0;
  }
}

}  // namespace

Vector column_sizes(const Points& points, Index rows) {
  const std::vector<Index> sample = Random(0).sample(points.rows(), rows);
  Vector sizes(points.cols());
  parallel_blocks(points.cols(), kSizedColumns, [&](Index first, Index count) {
    std::vector<double> seen;
    for (Index j = first; j < first + count; ++j) {
      const auto add = [&](Index i) {
        if (std::isnormal(points(i, j))) seen.push_back(std::abs(points(i, j)));
      };
      seen.clear();
      std::ranges::for_each(sample, add);
      if (seen.empty()) {
        for (Index i = 0; i < points.rows(); ++i) add(i);
      }
      sizes[j] = seen.empty() ? 1 : quantile_in_place(seen, 0.5);
    }
  });
  return sizes;
}

double longest_ordinary_row(double observed) { return std::sqrt(observed) + kErrorUnits; }

RpcaSplit split_by(const Factors& factors, const Points& points, ErrorNorm norm, double tolerance) {
  const Index n = points.rows();
  const Index d = points.cols();
  RpcaSplit parts{on_huge_pages<Matrix>(n, d), on_huge_pages<Matrix>(n, d),
                  on_huge_pages<Matrix>(n, d)};
  const Matrix right = factors.right * factors.units.asDiagonal();
  const bool by_row = norm == ErrorNorm::l21 && factors.has_noise;
  const double relative = factors.has_noise ? 0 : tolerance;
  const Vector limits =
      factors.units * (by_row ? 0 : (factors.has_noise ? factors.error_units : tolerance));
  parallel_blocks(n, std::max(kLeastSplitRows, kSplitTileEntries / d),
                  [&](Index first, Index count) {
                    multiply(factors.left.middleRows(first, count), Op::plain, right, Op::plain,
                             parts.low_rank.middleRows(first, count));
                    for (Index i = first; i < first + count; ++i) {
                      auto sparse = parts.sparse.row(i);
                      sparse = points.middle_rows(i, 1).copy<double>();
                      const Index observed = by_row ? d - sparse.array().isNaN().count() : d;
                      split_entries(&parts.low_rank(i, 0), limits.data(), relative,
                                    factors.has_noise, d, sparse.data(), &parts.noise(i, 0));
                      if (by_row && sparse.cwiseQuotient(factors.units.transpose()).norm() <=
                                        longest_ordinary_row(observed)) {
                        parts.noise.row(i).swap(sparse);
                      }
                    }
                  });
  return parts;
}

void describe_factors(const Factors& factors, RpcaModel& model) {
  model.units = factors.units;
  model.has_noise = factors.has_noise;
  model.error_units = factors.error_units;
  model.rows = factors.left.rows();
  model.components.resize(0, factors.units.size());
  model.singular_values.resize(0);
  if (factors.right.rows() == 0) return;
  const EigenPairs<double> left = symmetric_eigen(transposed_times(factors.left, factors.left));
  const Matrix root = left.values.cwiseMax(0).cwiseSqrt().asDiagonal() * left.vectors;
  const Svd<double> svd = thin_svd<double>(times(root, factors.right) * factors.units.asDiagonal());
  const Index rank = (svd.values.array() > 0).count();
  model.components = svd.right.topRows(rank);
  model.singular_values = svd.values.head(rank);
  fix_component_signs(model.components);
}

}  // namespace lnrsi

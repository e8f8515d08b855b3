#include "features/repair.hpp"

#include <cmath>
#include <vector>

#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/principal.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "linalg/tiles.hpp"

namespace lnrsi {
namespace {

constexpr Index kRepairRank = 64;
/// Few enough directions that damage cannot win some of its own.
constexpr Index kScreeningRank = 16;
constexpr Index kScreenedPoints = 600;
/// The ninth decile of the residuals over their median. Sound image sets give 1.2 to 1.4.
constexpr float kUnevenResiduals = 1.6F;
/// A damaged point's residual, over the median.
constexpr float kDamagedResidual = 2;
constexpr int kHuberSteps = 30;

VectorF row_sizes(const MatrixF& rows) {
  return (rows.cast<double>().rowwise().norm() / std::sqrt(rows.cols())).cast<float>();
}

VectorF residual_sizes(const MatrixF& rows, const MatrixF& basis) {
  return row_sizes(rows - times(times_transposed(rows, basis), basis));
}

/// The leading directions of the rows whose residuals are at most `most`.
MatrixF directions_within(const MatrixF& rows, const VectorF& residuals, float most, Index rank,
                          std::uint64_t seed) {
  std::vector<Index> sound;
  for (Index i = 0; i < rows.rows(); ++i) {
    if (residuals[i] <= most) sound.push_back(i);
  }
  return principal_directions(Points(rows).copy<float>(sound), rank, seed).directions.cast<float>();
}

}  // namespace

std::optional<Repair> fit_repair(const Points& sample, std::uint64_t seed) {
  if (std::min(sample.rows(), sample.cols()) < 4 * kRepairRank) return std::nullopt;
  const Matrix screened = sample.copy<double>(Random(seed).sample(sample.rows(), kScreenedPoints));
  const double unit = screened.cwiseAbs().maxCoeff();
  if (!std::isnormal(unit)) return std::nullopt;
  const MatrixF rows = (screened / unit).cast<float>();

  VectorF residuals = VectorF::Zero(rows.rows());
  MatrixF basis = directions_within(rows, residuals, 0, kScreeningRank, seed);
  residuals = residual_sizes(rows, basis);
  VectorF ordered = residuals;
  if (quantile_in_place(ordered, 0.9) <= kUnevenResiduals * median_of(residuals))
    return std::nullopt;

  basis = directions_within(rows, residuals, median_of(residuals), kRepairRank / 2, seed);
  residuals = residual_sizes(rows, basis);
  basis = directions_within(rows, residuals, kDamagedResidual * median_of(residuals), kRepairRank,
                            seed);
  const double limit = unit * kDamagedResidual * median_of(residual_sizes(rows, basis));
  if (basis.rows() == 0 || !std::isnormal(limit)) return std::nullopt;
  return Repair{basis.cast<double>(), limit};
}

void repair_rows(const Repair& repair, Matrix& rows) {
  const MatrixF basis = repair.basis.cast<float>();
  parallel_blocks(rows.rows(), kRowTile, [&](Index first, Index count) {
    const MatrixF given = (rows.middleRows(first, count) / repair.limit).cast<float>();
    const auto explained = [&](const MatrixF& tile) {
      return map_tile(map_tile(tile, basis, Op::transposed), basis);
    };
    const VectorF residuals = row_sizes(given - explained(given));
    if (!(residuals.array() > 1).any()) return;
    MatrixF mended = given;
    for (int step = 0; step < kHuberSteps; ++step) {
      mended = explained(mended);
      mended = given.array().min(mended.array() + 1).max(mended.array() - 1);
    }
    for (Index i = 0; i < count; ++i) {
      const Index clipped = (mended.row(i).array() != given.row(i).array()).count();
      if (residuals[i] > 1 && 2 * clipped < rows.cols()) {
        rows.row(first + i) = mended.row(i).cast<double>() * repair.limit;
      }
    }
  });
}

}  // namespace lnrsi

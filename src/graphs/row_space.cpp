#include "graphs/row_space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "base/text.hpp"
#include "linalg/partial_svd.hpp"
#include "linalg/scaling.hpp"
#include "lnrsi/cleaning.hpp"

namespace lnrsi {
namespace {

/// Directions below this share of the data's norm are rounding: text files hold about six digits.
constexpr double kRowSpaceFloor = 1e-5;
/// A singular value this many times the next one is still signal.
constexpr double kSignalGap = 2;
/// The noise that follows holds at least this many values, and this share of them.
constexpr Index kLeastTail = 3;
constexpr Index kTailOneIn = 10;
/// The median singular value measures the noise only in a spectrum at least this long.
constexpr Index kLongSpectrum = 50;
/// Noiseless data is treated as if its noise were this share of its weakest direction.
constexpr double kLeastNoise = 1e-4;
/// An entry of the projector counts as zero below this share of the diagonal.
constexpr double kZeroInteraction = 1e-4;
constexpr Index kSmallestBlockOneIn = 20;
constexpr double kL21FitMargin = 2;
/// Beyond these lengths, squares of squares leave the range of a double.
constexpr double kLongestRawPoint = 1e60;
/// The points, their scaled copy, their singular vectors and a decomposition's workspace.
constexpr double kRowSpaceCopies = 6;
constexpr Index kScaledRows = 1024;

/// Gavish and Donoho's (2014) threshold for white noise of unknown size, over the median value.
double threshold_over_median(double aspect) {
  return ((0.56 * aspect - 0.95) * aspect + 1.82) * aspect + 1.43;
}

/// Whether the projector onto the points' span has the exact zeros that noiseless independent
/// subspaces give it, judged by the row of a point of middling leverage.
bool projector_has_blocks(const Matrix& basis) {
  const Vector leverages = basis.rowwise().squaredNorm();
  std::vector<Index> order;
  for (Index i = 0; i < basis.rows(); ++i) {
    if (leverages[i] > 0) order.push_back(i);
  }
  const auto middle = order.begin() + std::ssize(order) / 2;
  std::ranges::nth_element(order, middle, {}, [&](Index i) { return leverages[i]; });
  if (leverages[*middle] > 1 - kZeroInteraction) return false;  // It represents only itself.
  const Vector row = basis * basis.row(*middle).transpose();
  const auto zeros = std::ranges::count_if(
      order, [&](Index i) { return std::abs(row[i]) < kZeroInteraction * leverages[*middle]; });
  return zeros > std::max<Index>(1, std::ssize(order) / kSmallestBlockOneIn);
}

Index estimate_signal_rank(const Vector& singular, Index n, Index d, Index k) {
  const Index rank = singular.size();
  const Index full = std::min(n, d);
  if (2 * rank <= full) return rank;
  // The last values of a square matrix fall steeply whatever it holds, so they are left out.
  for (Index i = rank - kLeastTail - rank / kTailOneIn; i >= k; --i) {
    if (singular[i - 1] > kSignalGap * singular[i]) return i;
  }
  // Nearly as many directions as points would leave each point to represent itself.
  const Index most = std::min(rank, std::max(k, n / 2));
  if (rank < kLongSpectrum) return most;
  const double aspect = static_cast<double>(full) / static_cast<double>(std::max(n, d));
  const double threshold = threshold_over_median(aspect) * singular[full / 2];
  const Index above = (singular.array() > threshold).count();
  return above >= k ? above : most;
}

/// Undoes subspace_points() for rows that were changed from `prepared`. It moved all points alike
/// and scaled each by a factor of its own.
Matrix in_input_units(const Matrix& changed, const Matrix& prepared, const MethodInput& input) {
  const Matrix given = input.points.copy<double>();
  const Index d = given.cols();
  const bool affine = input.parameters.affine.value_or(false);
  const Matrix offsets = affine ? centred_points(given, false) : given;
  const Vector factors = offsets.rowwise().stableNorm().cwiseQuotient(
      prepared.leftCols(d).rowwise().norm().cwiseMax(std::numeric_limits<double>::min()));
  return given + factors.asDiagonal() * (changed - prepared).leftCols(d);
}

}  // namespace

Matrix centred_points(const Points& points, bool rescale) {
  Matrix centred = points.copy<double>();
  const double largest = centred.cwiseAbs().maxCoeff();
  // A power of two keeps the sums in range without rounding anything.
  const double unit = rescale && largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  centred /= unit;
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(centred.cols());
  for (const auto& point : centred.rowwise()) sum += point;
  centred.rowwise() -= (sum / centred.rows()).eval();
  const double spread = centred.norm() / std::sqrt(centred.rows());
  if (rescale && spread > 0) centred /= spread;
  return centred;
}

Matrix subspace_points(const MethodInput& input, Summary& summary) {
  const Index n = input.points.rows();
  const Index d = input.points.cols();
  require_memory(kRowSpaceCopies * sizeof(double) * n * d,
                 text("decomposing ", n, " points x ", d, " features"),
                 "the default method needs far less");
  const bool affine = input.parameters.affine.value_or(false);
  const bool unit = input.parameters.unit_length.value_or(true);
  summary.set("affine", affine);
  summary.set("unit_length", unit);
  if (!affine) return unit ? unit_rows<double>(input.points) : input.points.copy<double>();
  Matrix lifted(n, d + 1);
  lifted.leftCols(d) = centred_points(input.points, unit);
  lifted.col(d).setConstant(lifted.leftCols(d).norm() / std::sqrt(n));
  return unit ? unit_rows<double>(lifted) : lifted;
}

Matrix RowSpace::take_points() {
  parallel_each(basis.rows(), kScaledRows,
                [&](Index i) { basis.row(i).array() *= singular.transpose().array(); });
  return std::move(basis);
}

// The squared loss fits the directions with fit * singular^2 > 1. The l2,1 loss fits a point
// exactly once the fit exceeds the length of its row of basis / singular.
double RowSpace::default_fit(Loss loss) const {
  if (loss != Loss::l21) return 1 / (noise_edge * noise_edge);
  if (signal_rank == singular.size()) return 1 / noise_edge;
  return kL21FitMargin * singular.head(signal_rank).cwiseInverse().norm() / std::sqrt(basis.rows());
}

void RowSpace::keep_leading(Index rank) {
  if (rank >= singular.size()) return;
  basis.conservativeResize(Eigen::NoChange, rank);
  singular.conservativeResize(rank);
}

RowSpace find_row_space(const Matrix& points, const MethodInput& input, Summary& summary) {
  const Stage stage("decompose", summary);
  const double norm = points.norm();
  if (!(norm > 1 / kLongestRawPoint && norm < kLongestRawPoint)) {
    throw InputError(text("the points' norm is ", norm, ", too far from 1 to take them as given; ",
                          "rescale them, or leave unit-length on"));
  }
  Svd<double> svd = svd_above(points, kRowSpaceFloor * norm);
  RowSpace space{std::move(svd.left), std::move(svd.values)};
  for (Index i = 0; i < points.rows(); ++i) {
    if (points.row(i).isZero(0)) space.basis.row(i).setZero();
  }
  const Index rank = space.singular.size();
  space.noiseless = projector_has_blocks(space.basis);
  space.signal_rank = std::min<Index>(rank, input.parameters.rank.value_or(rank));
  if (!input.parameters.rank && !space.noiseless) {
    space.signal_rank =
        estimate_signal_rank(space.singular, points.rows(), points.cols(), input.k.value_or(2));
  }
  const double weakest = space.singular[space.signal_rank - 1];
  const double noise = space.signal_rank < rank ? space.singular[space.signal_rank] : 0;
  space.noise_edge = std::sqrt(weakest * std::max(noise, kLeastNoise * weakest));
  if (input.parameters.rank) space.keep_leading(space.signal_rank);
  summary.set("rank", std::int64_t{space.singular.size()});
  return space;
}

RowSpace find_cleaned_row_space(const Matrix& points, const MethodInput& input, Summary& summary) {
  const std::optional<double> gamma = input.parameters.clean;
  RowSpace space = find_row_space(points, input, summary);
  summary.set("clean", 0.0);
  if (gamma == 0 || (!gamma && space.noiseless)) return space;
  Matrix cleaned;
  {
    const Stage stage("clean", summary);
    const CleaningModel model = fit_cleaning(points, {.gamma = gamma, .seed = input.seed});
    if (model.components.size() == 0) return space;
    summary.set("clean", model.gamma);
    cleaned = apply_cleaning<double>(model, points);
    if (input.cleaned) *input.cleaned = in_input_units(cleaned, points, input);
  }
  return find_row_space(cleaned, input, summary);
}

}  // namespace lnrsi

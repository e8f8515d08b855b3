#include "select/lines.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/kmeans.hpp"
#include "linalg/principal.hpp"

namespace lnrsi {
namespace {

/// Directions lie in one plane if no third has this share of the second's spread.
constexpr double kOutOfPlane = 0.1;
constexpr double kClearFall = 1.35;
constexpr Index kLineSample = 1000;
constexpr Index kLeastOnLine = 10;

}  // namespace

// Lines show as a sudden fall in the mean angle to the nearest of k, which otherwise goes as 1 / k.
std::optional<int> count_lines(const Positions& positions, std::uint64_t seed) {
  if (positions.metric != Metric::angular || positions.points.rows() < 3 * kLeastOnLine) return {};
  const MatrixF directions =
      positions.points.topRows(std::min(kLineSample, positions.points.rows()));
  const Vector spreads = principal_directions(directions, 3, seed).values;
  if (spreads.size() > 2 && spreads[2] > kOutOfPlane * spreads[1]) return {};
  std::pair best{kClearFall, 1};
  double before = 0;
  for (int k = 1; k <= std::min<Index>(kMostCountedLines, directions.rows() / kLeastOnLine); ++k) {
    const KMeans lines = kmeans(directions, k, {.ignore_sign = true, .seed = seed});
    double spread = 1e-6;
    for (Index i = 0; i < directions.rows(); ++i) {
      spread += k * std::sqrt(squared_distance(
                        directions.row(i), lines.centres.row(lines.labels[i]), Metric::angular));
    }
    best = std::max(best, {before / spread, k});
    before = spread;
  }
  return best.second;
}

}  // namespace lnrsi

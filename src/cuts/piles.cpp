#include "cuts/piles.hpp"

#include <algorithm>
#include <cmath>

#include "base/groups.hpp"
#include "cuts/shared_gaussian.hpp"
#include "linalg/kmeans.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

constexpr double kDrawnRows = 8192;
constexpr int kPileStarts = 10;
/// Rows are next to one if their squared distance is within this multiple of the least.
constexpr float kNextTo = 1.5F;
/// A pile stands this many standard deviations of counting noise above them.
constexpr float kPileDeviations = 2.5F;

}  // namespace

Labels cut_by_piles(const Positions& positions, int k, std::uint64_t seed) {
  const VectorF& counts = *positions.counts;
  const double step = std::max(1.0, counts.cast<double>().sum() / kDrawnRows);
  std::vector<Index> rows;
  double drawn = 0;
  for (Index i = 0; i < counts.size(); ++i) {
    drawn += counts[i] / step;
    rows.resize(static_cast<std::size_t>(drawn), i);
  }
  const bool by_angle = positions.metric == Metric::angular;
  const KMeans found = kmeans(Points(positions.points).copy<float>(rows),
                              static_cast<int>(std::min<Index>(k, std::ssize(rows))),
                              {.starts = kPileStarts, .ignore_sign = by_angle, .seed = seed});
  return renumber(nearest_centres(positions.points, found.centres, by_angle));
}

int count_piles(const Positions& positions, const RowMatrix<int>& near) {
  const VectorF& counts = *positions.counts;
  int piles = 0;
  for (Index i = 0; i < near.rows() && near.cols() > 0; ++i) {
    const auto distance = [&](int j) {
      return squared_distance(positions.points.row(i), positions.points.row(j), positions.metric);
    };
    float beside = 0;
    for (const int j : near.row(i)) {
      if (distance(j) <= kNextTo * distance(near(i, 0))) beside = std::max(beside, counts[j]);
    }
    piles += counts[i] - beside > kPileDeviations * std::sqrt(counts[i] + beside) ? 1 : 0;
  }
  return std::max(1, piles);
}

VectorF own_probabilities(const MatrixF& points, const VectorF& counts, const Labels& labels) {
  MatrixF shares = MatrixF::Zero(points.rows(), count_groups(labels));
  for (Index i = 0; i < shares.rows(); ++i) shares(i, labels[i]) = 1;
  return SharedGaussian(points, counts)
      .probabilities(shares, counts)
      .cwiseProduct(shares)
      .rowwise()
      .sum();
}

}  // namespace lnrsi

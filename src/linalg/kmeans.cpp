#include "linalg/kmeans.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "base/random.hpp"
#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr Index kAssignmentTile = 128;
constexpr Index kLeastPointsPerTask = 2048;
constexpr Index kMostKMeansTasks = 16;
constexpr Index kLeastKMeansSample = 10000;
constexpr Index kSamplePerCentre = 100;
/// Passes over all points after a sample has placed the centres.
constexpr int kFullPasses = 3;
/// Lloyd's method stops once no more than this share of the points moves.
constexpr double kSettledShare = 5e-4;
/// Squared distances below this share of the squared length are rounding errors.
constexpr float kDistanceNoise = 1e-5F;

Index points_per_task(Index n) {
  const Index tasks = std::clamp<Index>(n / kLeastPointsPerTask, 1, kMostKMeansTasks);
  return std::max<Index>(1, pieces_for(n, tasks));
}

/// `products` is k x count. The nearest centre c has the largest x.c - |c|^2 / 2.
LNRSI_VECTORISED void pick_nearest(const float* products, const float* half_squares, int k,
                                   Index count, bool ignore_sign, int* labels, float* scores) {
  const float mirror = ignore_sign ? -1 : 1;
  std::fill_n(scores, count, std::numeric_limits<float>::lowest());
  for (int c = 0; c < k; ++c, products += count) {
    const float half_square = half_squares[c];
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      const float product = products[i];
      const float mirrored = mirror * product;
      const float score = (product > mirrored ? product : mirrored) - half_square;
      const float best = scores[i];
      const int label = labels[i];
      labels[i] = label + (score > best ? c - label : 0);
      scores[i] = score > best ? score : best;
    }
  }
}

VectorF half_squares_of(const MatrixF& centres) { return centres.rowwise().squaredNorm() / 2; }

void assign_points(const ConstRef<float>& points, const MatrixF& centres,
                   const VectorF& half_squares, bool ignore_sign, int* labels, float* scores) {
  VectorF buffer(centres.rows() * kAssignmentTile);
  for (Index first = 0; first < points.rows(); first += kAssignmentTile) {
    check_interrupt();
    const Index count = std::min(kAssignmentTile, points.rows() - first);
    Eigen::Map<MatrixF> products(buffer.data(), centres.rows(), count);
    multiply(centres, Op::plain, points.middleRows(first, count), Op::transposed, products);
    pick_nearest(buffer.data(), half_squares.data(), static_cast<int>(centres.rows()), count,
                 ignore_sign, labels + first, scores + first);
  }
}

class Lloyd {
 public:
  Lloyd(const ConstRef<float>& points, bool ignore_sign)
      : points_(points), ignore_sign_(ignore_sign), squares_(points.rowwise().squaredNorm()) {}

  [[nodiscard]] KMeans run(MatrixF centres, int max_iterations) const {
    const Index n = points_.rows();
    const Index per_task = points_per_task(n);
    KMeans result{.labels = Labels(n, -1), .centres = std::move(centres)};
    VectorF distances(n);
    std::vector<Tally> tallies(pieces_for(n, per_task));
    for (int iteration = 0;; ++iteration) {
      parallel_blocks(n, per_task, [&](Index first, Index count) {
        tallies[first / per_task] = assign(first, count, result, distances);
      });
      Tally& total = tallies[0];
      for (std::size_t task = 1; task < tallies.size(); ++task) total.add(tallies[task]);
      result.inertia = total.inertia;
      if (iteration >= max_iterations || total.moved <= kSettledShare * n) return result;
      move_centres(total, distances, result.centres);
    }
  }

  /// Greedy k-means++ (Arthur and Vassilvitskii, 2007): the best of a few draws for each centre.
  [[nodiscard]] MatrixF spread_centres(int k, Random& random) const {
    const Index n = points_.rows();
    MatrixF centres(k, points_.cols());
    MatrixF drawn(2 + static_cast<Index>(std::log(k)), points_.cols());
    Eigen::RowVectorXf nearest = Eigen::RowVectorXf::Constant(n, 4 * squares_.maxCoeff());
    MatrixF distances(drawn.rows(), n);
    std::vector<double> cumulative(n);
    for (int c = 0; c < k; ++c) {
      check_interrupt();
      std::inclusive_scan(nearest.begin(), nearest.end(), cumulative.begin(), std::plus(), 0.0);
      for (auto row : drawn.rowwise()) {
        const double target = random.uniform() * cumulative.back();
        row = points_.row(std::ranges::lower_bound(cumulative, target) - cumulative.begin());
      }
      multiply(drawn, Op::plain, points_, Op::transposed, distances);
      if (ignore_sign_) distances = distances.cwiseAbs();
      for (Index t = 0; t < drawn.rows(); ++t) {
        auto row = distances.row(t).array();
        row = (squares_.array() + drawn.row(t).squaredNorm() - 2 * row).max(0).min(nearest.array());
      }
      Index best = 0;
      distances.rowwise().sum().minCoeff(&best);
      centres.row(c) = drawn.row(best);
      nearest = distances.row(best);
    }
    return centres;
  }

 private:
  struct Tally {
    MatrixF sums;
    Eigen::VectorXi sizes;
    double inertia = 0;
    Index moved = 0;

    void add(const Tally& other) {
      sums += other.sums;
      sizes += other.sizes;
      inertia += other.inertia;
      moved += other.moved;
    }
  };

  Tally assign(Index first, Index count, KMeans& result, VectorF& distances) const {
    const MatrixF& centres = result.centres;
    Labels labels(count);
    assign_points(points_.middleRows(first, count), centres, half_squares_of(centres), ignore_sign_,
                  labels.data(), &distances[first]);
    Tally tally{MatrixF::Zero(centres.rows(), centres.cols()),
                Eigen::VectorXi::Zero(centres.rows())};
    for (Index i = first; i < first + count; ++i) {
      const int label = labels[i - first];
      const bool flipped = ignore_sign_ && points_.row(i).dot(centres.row(label)) < 0;
      tally.sums.row(label) += (flipped ? -1.0F : 1.0F) * points_.row(i);
      ++tally.sizes[label];
      distances[i] = std::max(0.0F, squares_[i] - 2 * distances[i]);
      tally.inertia += distances[i];
      tally.moved += std::exchange(result.labels[i], label) != label ? 1 : 0;
    }
    return tally;
  }

  /// A centre with no points moves to the point that is served worst.
  void move_centres(const Tally& tally, VectorF& distances, MatrixF& centres) const {
    for (Index c = 0; c < centres.rows(); ++c) {
      Index worst = 0;
      if (tally.sizes[c] > 0) {
        centres.row(c) = tally.sums.row(c) / static_cast<float>(tally.sizes[c]);
        if (ignore_sign_) centres.row(c).normalize();
      } else if (const float far = distances.maxCoeff(&worst);
                 far > kDistanceNoise * squares_[worst]) {
        centres.row(c) = points_.row(worst);
        distances[worst] = 0;
      }
    }
  }

  const ConstRef<float>& points_;
  bool ignore_sign_;
  Eigen::RowVectorXf squares_;
};

/// Merges the two centres whose points lose least by it (Ward, 1963).
void merge_nearest(MatrixF& centres, VectorF& sizes) {
  const Index last = centres.rows() - 1;
  std::tuple<float, Index, Index> best{std::numeric_limits<float>::infinity(), 0, 1};
  for (Index b = 1; b <= last; ++b) {
    for (Index a = 0; a < b; ++a) {
      best = std::min(
          best,
          {(centres.row(a) - centres.row(b)).squaredNorm() / (1 / sizes[a] + 1 / sizes[b]), a, b});
    }
  }
  const auto [cost, a, b] = best;
  centres.row(a) += sizes[b] / (sizes[a] + sizes[b]) * (centres.row(b) - centres.row(a));
  sizes[a] += sizes[b];
  centres.row(b) = centres.row(last);
  sizes[b] = sizes[last];
  centres.conservativeResize(last, Eigen::NoChange);
}

KMeans best_of_starts(const ConstRef<float>& points, int k, const KMeansOptions& options) {
  const Lloyd lloyd(points, options.ignore_sign);
  const int guesses = options.guess.size() > 0 ? 1 : 0;
  std::vector<KMeans> results(std::max(1, guesses + options.starts));
  const auto run_start = [&](Index start) {
    Random random(options.seed + start);
    results[start] = lloyd.run(start < guesses ? options.guess : lloyd.spread_centres(k, random),
                               options.max_iterations);
  };
  // On tiny problems, waking a thread would cost more than a start.
  const Index per_task = points.rows() * k < kLeastPointsPerTask ? std::ssize(results) : 1;
  parallel_each(std::ssize(results), per_task, [&](Index start) { run_start(start); });
  return std::move(*std::ranges::min_element(results, {}, &KMeans::inertia));
}

}  // namespace

KMeans kmeans(const ConstRef<float>& points, int k, const KMeansOptions& options) {
  const Index sample_size = std::max(kLeastKMeansSample, kSamplePerCentre * k);
  if (points.rows() < 2 * sample_size) return best_of_starts(points, k, options);
  const MatrixF sample =
      Points(points).copy<float>(Random(options.seed).sample(points.rows(), sample_size));
  return Lloyd(points, options.ignore_sign)
      .run(best_of_starts(sample, k, options).centres,
           std::min(kFullPasses, options.max_iterations));
}

MatrixF merged_centres(KMeans found, int k) {
  VectorF sizes = VectorF::Constant(found.centres.rows(), 1e-3F);
  for (const int label : found.labels) ++sizes[label];
  while (found.centres.rows() > k) merge_nearest(found.centres, sizes);
  return std::move(found.centres);
}

Labels nearest_centres(const ConstRef<float>& points, const MatrixF& centres, bool ignore_sign) {
  return highest_scores(points, centres, half_squares_of(centres), ignore_sign);
}

Labels highest_scores(const ConstRef<float>& points, const MatrixF& slopes, const VectorF& costs,
                      bool ignore_sign) {
  Labels labels(points.rows());
  parallel_blocks(points.rows(), kLeastPointsPerTask, [&](Index first, Index count) {
    VectorF scores(count);
    assign_points(points.middleRows(first, count), slopes, costs, ignore_sign, &labels[first],
                  scores.data());
  });
  return labels;
}

}  // namespace lnrsi

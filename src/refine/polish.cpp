#include "refine/polish.hpp"

#include <algorithm>

#include "base/job.hpp"
#include "linalg/kmeans.hpp"

namespace lnrsi {
namespace {

constexpr int kPolishRounds = 6;
/// Polishing may lengthen the boundary by this factor: the cut was fitted to it, and the truth
/// was not.
constexpr double kBoundaryAllowance = 1.2;
constexpr Index kBoundaryNeighbours = 10;
constexpr Index kBoundaryBlock = 4096;

/// The number of near neighbours that lie in different groups.
double boundary_length(const Surroundings& data, const Labels& labels) {
  const Index width = std::min(data.neighbours.cols(), kBoundaryNeighbours);
  Vector apart = Vector::Zero(data.neighbours.rows());
  parallel_each(apart.size(), kBoundaryBlock, [&](Index i) {
    for (Index j = 0; j < width; ++j) apart[i] += labels[data.neighbours(i, j)] != labels[i];
  });
  return apart.sum();
}

/// Reassigns until nothing moves. Returns false as soon as the boundary is too long.
bool settle(Mixture& mixture, const Surroundings& data, double longest_boundary) {
  for (int round = 0; round < kPolishRounds && mixture.reassign(); ++round) {
    if (boundary_length(data, mixture.labels()) > longest_boundary) return false;
    mixture.refit();
  }
  return true;
}

}  // namespace

Labels polish_groups(const Surroundings& data, const Labels& labels, int k, std::uint64_t seed) {
  const double longest = kBoundaryAllowance * boundary_length(data, labels);
  if (longest == 0) return labels;
  Mixture mixture(data, labels, k);
  const bool round = data.metric == Metric::euclidean && mixture.models().is_round();
  double likelihood = mixture.models().log_likelihood();
  Labels best = labels;
  if (settle(mixture, data, longest)) {
    best = mixture.labels();
    likelihood = mixture.models().log_likelihood();
  }
  if (!round) return best;
  // k-means finds round blobs through more noise than any neighbour graph does.
  Mixture centred(data, kmeans(data.points, k, {.seed = seed}).labels, k);
  const bool better = boundary_length(data, centred.labels()) <= longest &&
                      settle(centred, data, longest) &&
                      centred.models().log_likelihood() > likelihood;
  return better ? centred.labels() : best;
}

}  // namespace lnrsi

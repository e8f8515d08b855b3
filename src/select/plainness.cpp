#include "select/plainness.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "cuts/communities.hpp"
#include "cuts/cutter.hpp"
#include "graphs/neighbour_graphs.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/principal.hpp"

namespace lnrsi {
namespace {

constexpr Index kTestedPoints = 750;
constexpr Index kTestedPerGroup = 30;
constexpr int kTestNeighbours = 15;
constexpr Index kMostTestDirections = 64;
/// Plain clouds leak more than these shares of what the boxes do.
constexpr double kPlainCommunities = 0.88;
constexpr double kPlainGroups = 0.7;
/// Points whose lengths differ by less than this lie on a sphere, and so must their stand-ins.
constexpr float kEvenLengths = 0.05F;

/// Even draws with exactly the mean and the covariance of the rows.
MatrixF box_like(MatrixF rows, Random& random) {
  const Eigen::RowVectorXf mean = rows.colwise().mean();
  rows.rowwise() -= mean;
  const Principal axes = principal_directions(rows, rows.cols(), 0);
  if (axes.values.size() == 0) return rows.rowwise() + mean;
  MatrixF draws(axes.values.size(), rows.rows());
  for (float& draw : draws.reshaped()) draw = static_cast<float>(random.uniform());
  draws.colwise() -= draws.rowwise().mean();
  orthonormalise_rows(draws);
  return transposed_times(draws,
                          MatrixF((axes.values.asDiagonal() * axes.directions).cast<float>()))
             .rowwise() +
         mean;
}

/// What the best communities, and the best k groups, leave between them.
std::array<double, 2> leaks(const MatrixF& points, Metric metric, int k, std::uint64_t seed) {
  Neighbourhoods near(points, {.metric = metric}, seed);
  near.search(kTestNeighbours, seed);
  const GraphKind& kind = find_graph("ranked");
  const Graph graph = kind.build(kind, {near, near.size(), {}, seed}).affinity;
  const Division communities = division_of(graph, find_communities(graph, 1, seed));
  const Positions positions{near.points, metric};
  Cutter cutter(graph, {.k = k, .positions = &positions, .seed = seed});
  double least = 1;
  for (Labels labels : {cutter.by_kmeans(), cutter.by_tree(Linkage::average)}) {
    polish_communities(graph, labels);
    const Division groups = division_of(graph, labels);
    // One point's edges could go either way by chance.
    least =
        std::min(least, (groups.leaving + 1.0 / near.size()) / std::max(groups.by_chance, 1e-9));
  }
  return {1 - communities.by_chance + communities.leaving, least};
}

bool first_are_plain(const Positions& positions, const Labels& pieces, Index n, int k,
                     std::uint64_t seed) {
  if (n <= k) return true;
  std::array<MatrixF, 2> both{positions.points.topRows(n)};
  const VectorF lengths = both[0].rowwise().norm();
  const bool on_sphere =
      (lengths.array() - lengths.mean()).abs().mean() < kEvenLengths * lengths.mean();
  const Labels labels(pieces.begin(), pieces.begin() + n);
  both[1] = both[0];
  Random random(seed);
  for (const auto& members : group_members(labels)) {
    if (members.size() > 1)
      both[1](members, Eigen::all) = box_like(both[0](members, Eigen::all), random);
  }
  for (Index i = 0; i < n && on_sphere; ++i)
    both[1].row(i) = lengths[i] * both[1].row(i).normalized();
  std::array<std::array<double, 2>, 2> found{};
  parallel_for(2, [&](Index i) { found[i] = leaks(both[i], positions.metric, k, seed); });
  return found[0][0] > kPlainCommunities * found[1][0] && found[0][1] > kPlainGroups * found[1][1];
}

}  // namespace

// Most groups show in a few hundred points. More are asked only if they do not.
bool are_plain(const Positions& positions, const Labels& pieces, int k, std::uint64_t seed) {
  const Index all = positions.points.rows();
  const Index few = std::max(kTestedPoints, kTestedPerGroup * k);
  if (all > 2 * few && !first_are_plain(positions, pieces, few, k, seed)) return false;
  return first_are_plain(positions, pieces, std::min(all, 4 * few), k, seed);
}

}  // namespace lnrsi

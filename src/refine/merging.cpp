#include "refine/merging.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace lnrsi {
namespace {

/// The affinity granted to any two pieces, as a share of one track's, so that parts of one body
/// that lie apart can join.
constexpr double kStrangerAffinity = 0.1;
/// A loss of rigidity below this is noise.
constexpr double kLeastMergeLoss = 1;
/// Only the most strongly tied pairs are fitted: this many for each piece.
constexpr double kPairsPerPiece = 2;

/// The affinity between each two pieces, in units of a track's mean degree.
Matrix ties_between(const Graph& affinity, const Labels& pieces, Index count) {
  Matrix ties = Matrix::Zero(count, count);
  for (Index i = 0; i < affinity.rows(); ++i) {
    for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
      ties(pieces[i], pieces[edge.index()]) += edge.value();
    }
  }
  return ties * static_cast<double>(pieces.size()) / std::max(ties.sum(), 1e-30);
}

/// The later piece first.
std::pair<int, int> cheapest_pair(const RigidGroups& rigid, const std::vector<Members>& pieces,
                                  const Matrix& ties) {
  std::vector<std::tuple<double, int, int>> pairs;
  for (int a = 0; a < std::ssize(pieces); ++a) {
    for (int b = 0; b < a; ++b) pairs.emplace_back(ties(a, b), a, b);
  }
  std::ranges::sort(pairs, std::greater());
  pairs.resize(std::min<std::size_t>(pairs.size(), kPairsPerPiece * pieces.size()));
  std::pair<int, int> cheapest{1, 0};
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [tie, a, b] : pairs) {
    if (pairs.size() == 1 || kLeastMergeLoss / (tie + kStrangerAffinity) >= least) break;
    const double loss = rigid.merge_loss(pieces[a], pieces[b]);
    const double price = std::max(loss, kLeastMergeLoss) / (tie + kStrangerAffinity);
    if (price < least) cheapest = {a, b};
    least = std::min(least, price);
  }
  return cheapest;
}

}  // namespace

std::vector<Labels> merge_pieces(const RigidGroups& rigid, const Graph& affinity, Labels pieces,
                                 int fewest) {
  int count = std::ranges::max(pieces) + 1;
  std::vector<Labels> levels(count);
  levels.back() = pieces;
  for (; count > fewest; --count) {
    const auto [gone, kept] =
        cheapest_pair(rigid, members_of(pieces), ties_between(affinity, pieces, count));
    for (int& label : pieces) label = label == gone ? kept : label - (label > gone ? 1 : 0);
    levels[count - 2] = pieces;
  }
  return levels;
}

}  // namespace lnrsi

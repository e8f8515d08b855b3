#include "motion/rigid/merging.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"

namespace lnrsi {
namespace {

/// The affinity granted to any two pieces, as a share of one track's, so that parts of one body
/// that lie apart can join.
constexpr double kStrangerAffinity = 0.1;
/// A loss of rigidity below this is noise.
constexpr double kLeastMergeLoss = 1;
/// Only the most strongly tied pairs are fitted: this many for each piece.
constexpr double kPairsPerPiece = 1.5;
/// Two sets of tracks are alike when they share this much of the larger.
constexpr double kLikeBlocks = 0.7;

/// The affinity between each two pieces, in units of a track's mean degree.
Matrix ties_between(const Graph& affinity, const Labels& pieces) {
  const int groups = count_groups(pieces);
  Matrix ties = Matrix::Zero(groups, groups);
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

Labels with_pair_joined(Labels labels, int later, int earlier) {
  for (int& label : labels) label = label == later ? earlier : label - (label > later ? 1 : 0);
  return labels;
}

/// The best way to join two of the groups that do not hold track `spared`.
Labels join_two_others(const RigidGroups& rigid, const Labels& labels, Index spared) {
  std::vector<Labels> ways;
  for (int a = std::ranges::max(labels); a > 0; --a) {
    for (int b = 0; b < a; ++b) {
      if (a != labels[spared] && b != labels[spared])
        ways.push_back(with_pair_joined(labels, a, b));
    }
  }
  return std::ranges::min(ways, {}, [&](const Labels& way) { return rigid.cost(way); });
}

/// Whether most of the block is most of a group, or of a block that is already being tried.
bool is_like_any(const Members& block, const std::vector<Members>& others) {
  return std::ranges::any_of(others, [&](const Members& other) {
    Members shared;
    std::ranges::set_intersection(block, other, std::back_inserter(shared));
    return shared.size() > kLikeBlocks * std::max(block.size(), other.size());
  });
}

}  // namespace

std::vector<Labels> merge_pieces(const RigidGroups& rigid, const Graph& affinity, Labels pieces,
                                 int fewest) {
  int count = count_groups(pieces);
  std::vector<Labels> levels(count);
  levels.back() = pieces;
  for (; count > fewest; --count) {
    const auto [gone, kept] =
        cheapest_pair(rigid, group_members(pieces), ties_between(affinity, pieces));
    levels[count - 2] = pieces = with_pair_joined(pieces, gone, kept);
  }
  return levels;
}

Labels exchange_groups(const RigidGroups& rigid, Labels labels, const std::vector<Members>& blocks,
                       int tries) {
  const int last = std::ranges::max(labels);
  if (last == 0 || tries == 0 || blocks.empty()) return labels;
  for (int round = 0; round < kMendingRounds; ++round) {
    const std::vector<double> promise = rigid.costs_apart(labels, blocks);
    std::vector<Index> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index block) { return promise[block]; });
    std::vector<Members> tried = group_members(labels);
    for (const Index block : order) {
      if (std::ssize(tried) > last + tries) break;
      if (is_like_any(blocks[block], tried)) continue;
      if (std::ranges::max(set_apart(labels, blocks[block])) > last) tried.push_back(blocks[block]);
    }
    tried.erase(tried.begin(), tried.begin() + last + 1);

    std::vector<Labels> outcomes(tried.size() + 1, labels);
    parallel_for(std::ssize(tried), [&](Index i) {
      outcomes[i + 1] =
          rigid.polished(join_two_others(rigid, set_apart(labels, tried[i]), tried[i][0]));
    });
    const auto best =
        std::ranges::min_element(outcomes, {}, [&](const Labels& way) { return rigid.cost(way); });
    if (best == outcomes.begin()) break;
    labels = std::move(*best);
  }
  return labels;
}

}  // namespace lnrsi

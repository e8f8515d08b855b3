#include "cuts/nearness.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "features/row_keys.hpp"
#include "linalg/kmeans.hpp"
#include "lnrsi/score.hpp"
#include "search/neighbours.hpp"

namespace lnrsi {
namespace {

/// The gaps between pieces are measured on about this many nodes in all.
constexpr Index kGapNodes = 1024;
/// More pieces than this are too small to have a shape, so k-means groups one node of each.
constexpr Index kMostLinkedPieces = 256;
constexpr Index kMostLabelledNodes = 20000;
constexpr Index kVoters = 5;

Labels merged_by_size(std::vector<Index> sizes, int k) {
  std::vector<int> largest_first(sizes.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(), [&](int piece) { return sizes[piece]; });
  std::vector<Index> totals(k);
  Labels group(sizes.size());
  for (const int piece : largest_first) {
    group[piece] = static_cast<int>(std::ranges::min_element(totals) - totals.begin());
    totals[group[piece]] += sizes[piece];
  }
  return group;
}

/// Ward's cost, but over the gap between two pieces rather than between their centres, so that it
/// serves long pieces too.
Labels merged_by_gaps(const std::vector<std::vector<Index>>& members, int k, const Positions& at) {
  const Index count = std::ssize(members);
  const Index each = pieces_for(kGapNodes, count);
  constexpr float kFar = std::numeric_limits<float>::infinity();
  MatrixF gaps = MatrixF::Constant(count, count, kFar);
  parallel_for(count, [&](Index a) {
    for (Index b = 0; b < a; ++b) {
      for (Index i = 0; i < std::min(each, std::ssize(members[a])); ++i) {
        for (Index j = 0; j < std::min(each, std::ssize(members[b])); ++j) {
          const float gap = squared_distance(at.points.row(members[a][i]),
                                             at.points.row(members[b][j]), at.metric);
          gaps(a, b) = gaps(b, a) = std::min(gaps(a, b), gap);
        }
      }
    }
  });
  Labels group(count);
  std::iota(group.begin(), group.end(), 0);
  VectorF inverse_sizes(count);
  for (Index a = 0; a < count; ++a) inverse_sizes[a] = 1.0F / static_cast<float>(members[a].size());
  for (Index left = count; left > k; --left) {
    int a = 0;
    int b = 0;
    (gaps.array() /
     (inverse_sizes.replicate(1, count) + inverse_sizes.transpose().replicate(count, 1)).array())
        .minCoeff(&a, &b);
    inverse_sizes[a] = 1 / (1 / inverse_sizes[a] + 1 / inverse_sizes[b]);
    gaps.row(a) = gaps.row(a).cwiseMin(gaps.row(b));
    gaps.col(a) = gaps.row(a).transpose().eval();
    gaps.row(b).setConstant(kFar);
    gaps.col(b).setConstant(kFar);
    gaps(a, a) = kFar;
    std::replace(group.begin(), group.end(), b, a);
  }
  return group;
}

}  // namespace

Labels merged_pieces(const Labels& pieces, int k, const Positions* positions, std::uint64_t seed) {
  const auto members = group_members(pieces);
  Labels group;
  if (!positions) {
    group = merged_by_size(group_sizes(pieces, std::ssize(members)), k);
  } else if (std::ssize(members) <= kMostLinkedPieces) {
    group = merged_by_gaps(members, k, *positions);
  } else {
    std::vector<Index> firsts;
    firsts.reserve(members.size());
    for (const auto& piece : members) firsts.push_back(piece[0]);
    group = kmeans(Points(positions->points).copy<float>(firsts), k,
                   {.ignore_sign = positions->metric == Metric::angular, .seed = seed})
                .labels;
  }
  return relabelled(pieces, renumber(std::move(group)));
}

void label_by_nearness(Labels& labels, const Positions& positions, std::uint64_t seed) {
  std::vector<Index> unlabelled;
  std::vector<Index> labelled;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] == kRejected) {
      unlabelled.push_back(i);
    } else if (std::ssize(labelled) < kMostLabelledNodes) {
      labelled.push_back(i);
    }
  }
  if (unlabelled.empty() || labelled.empty()) return;
  const Points points = positions.points;
  const MatrixF known = points.copy<float>(labelled);
  const RowMatrix<int> near = NeighbourIndex(known, positions.metric, seed)
                                  .of_queries(points.copy<float>(unlabelled),
                                              static_cast<int>(std::min(kVoters, known.rows())))
                                  .indices;
  const Labels theirs = picked(labels, labelled);
  for (Index i = 0; i < near.rows(); ++i) {
    const Labels votes = picked(theirs, Labels(near.row(i).begin(), near.row(i).end()));
    labels[unlabelled[i]] =
        std::ranges::max(votes, {}, [&](int vote) { return std::ranges::count(votes, vote); });
  }
}

}  // namespace lnrsi

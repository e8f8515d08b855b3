#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cluster/anchor.hpp"
#include "cluster/ready_graph.hpp"
#include "cuts/communities.hpp"
#include "cuts/tree.hpp"
#include "features/row_keys.hpp"
#include "graphs/affinity.hpp"
#include "graphs/strongest.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/grouping.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

constexpr int kLevelsEachWay = 2;
/// Of levels whose numbers of groups are within this factor, only the sharpest is considered.
constexpr double kAlikeCounts = 1.1;
/// Past this fall in the linkage, a level is as sharp as any.
constexpr double kSharpestFall = 10;
/// A level must differ from the others by this much entropy, and gains nothing past a halving.
constexpr double kLeastNews = 0.1;
constexpr double kMostNews = std::numbers::ln2;
/// It must also differ by this share of what as many more groups would, were all of one size.
constexpr double kLeastEvenStep = 1.0 / 3;
/// The finest parts are communities at this resolution, mostly finer than any level worth showing.
constexpr double kPartResolution = 5;
/// A part this many times smaller than the mean is a scrap.
constexpr Index kScrapsInPart = 5;
constexpr Index kNearestCentres = 64;

/// A level that may be worth showing, as a label for each leaf of a tree.
struct Proposal {
  Labels of_leaf;
  double fall = 0;
};

Labels each_alone(Index count) {
  Labels labels(count);
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

void propose(const Tree& tree, int fewest, int most, std::vector<Proposal>& proposals) {
  for (int k = fewest; k <= most;) {
    int best = k;
    for (const double end = kAlikeCounts * k; k <= most && k < end; ++k) {
      if (tree.fall_at(k) > tree.fall_at(best)) best = k;
    }
    proposals.push_back({tree.level(best), tree.fall_at(best)});
  }
}

/// How finely a level divides the points. With groups of one size, the two are equal.
struct Fineness {
  double entropy = 0;
  double log_count = 0;
};

Fineness fineness_of(const std::vector<Index>& sizes, const Labels& of_leaf) {
  Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(count_groups(of_leaf));
  for (std::size_t leaf = 0; leaf < sizes.size(); ++leaf) shares[of_leaf[leaf]] += sizes[leaf];
  shares /= shares.sum();
  return {-(shares * shares.log()).sum(), std::log(shares.size())};
}

/// Adds the proposals that are sharpest and differ most, in entropy, from the levels so far. Going
/// by sharpness alone would favour those that only peel off a few points.
void add_best(const std::vector<Proposal>& proposals, const Labels& leaves,
              const Labels& own_of_leaf, std::vector<Labels>& levels) {
  const std::vector<Index> sizes = group_sizes(leaves, std::ssize(own_of_leaf));
  std::vector<Fineness> shown{{}, fineness_of(sizes, own_of_leaf)};
  const auto worth = [&](const Proposal& one) {
    const Fineness own = fineness_of(sizes, one.of_leaf);
    const auto news_beside = [&](const Fineness& other) {
      return std::abs(own.entropy - other.entropy);
    };
    const Fineness nearest = std::ranges::min(shown, {}, news_beside);
    const double news = news_beside(nearest);
    if (news < std::max(kLeastNews, kLeastEvenStep * std::abs(own.log_count - nearest.log_count)))
      return 0.0;
    return std::min(news, kMostNews) * std::log(std::clamp(one.fall, 1.0, kSharpestFall));
  };
  for (int added = 0; added < kLevelsEachWay; ++added) {
    const auto best = std::ranges::max_element(proposals, {}, worth);
    if (best == proposals.end() || worth(*best) <= 0) return;
    shown.push_back(fineness_of(sizes, best->of_leaf));
    levels.push_back(relabelled(leaves, best->of_leaf));
  }
}

/// Each group's communities. A scrap joins the part that it has most weight with, or else its
/// group's largest.
Labels parts_of_groups(const Graph& within, const Labels& labels, int k) {
  Labels parts = find_communities(within, kPartResolution, 0);
  for (int i = 0; i < within.rows(); ++i) parts[i] = parts[anchor_of(within, i)];
  parts = renumber(std::move(parts));
  const int linked = count_groups(parts);
  Labels group_of(linked + k);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] == kRejected) continue;
    if (parts[i] == kRejected) parts[i] = linked + labels[i];
    group_of[parts[i]] = labels[i];
  }
  const std::vector<Index> sizes = group_sizes(parts, linked + k);
  const Index total = std::reduce(sizes.begin(), sizes.end());
  const auto is_scrap = [&](int part) { return sizes[part] * kScrapsInPart * linked < total; };
  Labels largest(k, kRejected);
  for (int part = 0; part < linked + k; ++part) {
    int& best = largest[group_of[part]];
    if (sizes[part] > (best == kRejected ? 0 : sizes[best])) best = part;
  }
  const Graph between = contracted(within, parts, linked + k);
  Labels joined = each_alone(linked + k);
  for (int part = 0; part < linked + k; ++part) {
    if (part < linked && !is_scrap(part)) continue;
    joined[part] = largest[group_of[part]];
    float most = 0;
    for (Graph::InnerIterator edge(between, part); edge; ++edge) {
      if (is_scrap(edge.index()) || edge.value() <= most) continue;
      joined[part] = edge.index();
      most = edge.value();
    }
  }
  return renumber(relabelled(std::move(parts), joined));
}

void add_finer(const Graph& graph, const Labels& labels, int k, std::vector<Labels>& levels) {
  const Graph within = assemble_graph(graph.rows(), graph.cols(), [&](Index i, const auto& emit) {
    for (Graph::InnerIterator edge(graph, i); edge && labels[i] != kRejected; ++edge) {
      if (labels[edge.index()] == labels[i]) emit(edge.index(), edge.value());
    }
  });
  const Labels parts = parts_of_groups(within, labels, k);
  const int count = count_groups(parts);
  Labels group_of(count);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] != kRejected) group_of[parts[i]] = labels[i];
  }
  const Tree tree(contracted(within, parts, count), each_alone(count), Linkage::average);
  std::vector<Proposal> proposals;
  propose(tree, std::max(k + 1, tree.fewest_groups()), count, proposals);
  add_best(proposals, parts, group_of, levels);
}

/// Links each centre to its nearest, by the inverse of their squared distance.
Graph nearness_of(MatrixF centres) {
  const Index k = centres.rows();
  centres.rowwise() -= centres.colwise().mean().eval();
  centres /= centres.cwiseAbs().maxCoeff() + 1e-30F;
  const VectorF squares = centres.rowwise().squaredNorm();
  const auto nearness = [&](Index first, MatrixF& block) {
    block = -2 * times_transposed(centres.middleRows(first, block.rows()), centres);
    block.colwise() += squares.segment(first, block.rows());
    block.rowwise() += squares.transpose();
    block = block.cwiseMax(1e-5F * squares.maxCoeff() + 1e-30F).cwiseInverse();
    block.middleCols(first, block.rows()).diagonal().setZero();
  };
  return symmetrised(strongest_weights(k, std::min(k, kNearestCentres), nearness));
}

void add_coarser(const Graph& graph, const Labels& labels, const MatrixF& centres, int k,
                 std::vector<Labels>& levels) {
  const Tree tree(contracted(graph, labels, k), each_alone(k), Linkage::average);
  const int apart = tree.fewest_groups();
  std::vector<Proposal> proposals;
  propose(tree, std::max(2, apart), k - 1, proposals);
  if (apart > 2 && centres.rows() == k) {
    // No edge is left to merge by, so nearness does.
    const Tree far(nearness_of(centres), tree.level(apart), Linkage::nearness);
    propose(far, std::max(2, far.fewest_groups()), apart - 1, proposals);
  }
  add_best(proposals, labels, each_alone(k), levels);
}

}  // namespace

std::vector<Labels> group_levels(const Grouping& grouping, const Execution& execution) {
  const Job job(execution);
  const Index n = std::ssize(grouping.labels);
  if (grouping.affinity.rows() != n || grouping.affinity.cols() != n || n == 0) {
    throw InputError("the levels need a grouping with its affinity; set keep_graphs");
  }
  const Labels used = labels_in_use(grouping.labels);
  const int k = static_cast<int>(used.size());
  if (k == 0) return {grouping.labels};
  const Nodes nodes = nodes_by_structure(grouping.affinity, 0);
  const Graph graph =
      renumbered(grouping.affinity, {nodes.of_point.begin(), nodes.of_point.end()}, n);
  const Labels labels = picked(places_among(grouping.labels, used), nodes.first);
  std::vector<Labels> levels;
  add_coarser(graph, labels, grouping.centres, k, levels);
  const auto coarser = std::ssize(levels);
  add_finer(graph, labels, k, levels);
  for (Labels& level : levels) level = renumber(nodes.spread(level));
  std::ranges::sort(levels, {}, count_groups);
  levels.insert(levels.begin() + coarser, grouping.labels);
  return levels;
}

}  // namespace lnrsi

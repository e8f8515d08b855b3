#include "select/group_count.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cuts/communities.hpp"
#include "cuts/consensus.hpp"
#include "cuts/piles.hpp"
#include "cuts/shared_gaussian.hpp"
#include "cuts/spectral/components.hpp"
#include "cuts/spectral/gaps.hpp"
#include "linalg/kmeans.hpp"
#include "lnrsi/score.hpp"
#include "select/lines.hpp"
#include "select/plainness.hpp"

namespace lnrsi {
namespace {

/// Graphs whose reach follows the groups' size are built as for this many.
constexpr int kAssumedGroups = 10;
/// The tree's leaves are communities at this resolution, which are finer than any likely groups.
constexpr double kLeafResolution = 3;
constexpr double kLevelStep = 1.15;
constexpr std::size_t kSharpestLevels = 2;
constexpr int kLevelRounds = 4;
constexpr std::size_t kCountingSpaces = 2;
constexpr std::size_t kCountsKept = 4;
/// Below this score, the whitened space is asked too. k-means is a poor second opinion there, so it
/// wins with this share of the score.
constexpr double kWeakLevel = 0.72;
constexpr float kLopsided = 6;
constexpr double kWhitenedShare = 0.7;
/// Noise alone scores up to about two thirds of this.
constexpr double kLeastWhitenedLevel = 0.33;
/// From this evidence on, the spectrum's gap gives the number of subspaces.
constexpr double kClearGap = 2;
constexpr double kGapTolerance = 3e-3;
/// A level that cuts less than this share of the weight has pieces that hardly touch.
constexpr double kApartLeak = 0.02;
constexpr Index kComparedNodes = 20000;

/// The levels worth scoring: steps that grow with k, and those where the linkage falls most.
void add_levels(const Tree& tree, std::set<int>& levels) {
  std::vector<int> all;
  for (int k = std::max(2, tree.fewest_groups()); k <= tree.most_groups(); ++k) all.push_back(k);
  if (all.empty()) return;
  for (int k = 2; k <= all.back(); k = std::max(k + 1, static_cast<int>(k * kLevelStep)))
    levels.insert(k);
  levels.insert({all.front(), all.back()});
  std::ranges::stable_sort(all, std::greater(), [&](int k) { return tree.fall_at(k); });
  levels.insert(all.begin(), all.begin() + std::min(kSharpestLevels, all.size()));
}

/// The agreement of two cuts beyond chance, times the modularity of the first. That is taken
/// against the most that groups of its sizes could have, halfway, as it favours many groups.
double level_score(const Graph& graph, const Labels& ours, const Labels& theirs) {
  const Index n =
      std::min(std::ssize(ours), std::max(kComparedNodes, Index{50} * count_groups(ours)));
  const Labels first(ours.begin(), ours.begin() + n);
  Labels second(theirs.begin(), theirs.begin() + n);
  const double shared = shared_information(first, second);
  std::ranges::rotate(second, second.begin() + n / 2);
  const double chance = shared_information(first, second);
  const Division division = division_of(graph, ours);
  if (chance >= 1 || division.by_chance <= 0) return 0;
  return std::max(0.0, (shared - chance) / (1 - chance)) * (division.by_chance - division.leaving) /
         std::sqrt(division.by_chance);
}

std::vector<GroupCount> best_first(const std::map<int, double>& scores) {
  std::vector<GroupCount> counts;
  counts.reserve(scores.size());
  for (const auto& [k, score] : scores) counts.push_back({k, score});
  std::ranges::stable_sort(counts, std::greater(), &GroupCount::score);
  counts.resize(std::min(counts.size(), kCountsKept));
  return counts.empty() ? std::vector<GroupCount>{{1, 1}} : counts;
}

std::vector<GroupCount> with_choice(std::vector<GroupCount> counts, int k) {
  std::erase_if(counts, [&](const GroupCount& count) { return count.k == k; });
  counts.insert(counts.begin(), {k, 1});
  return counts;
}

/// The tree of one space, with k-means as the second opinion on each level.
struct Ladder {
  const Neighbourhoods* near;
  Graph local;
  Graph broad;
  std::optional<Tree> tree;
  std::map<int, Labels> means;

  void grow(const Trial& trial, const View& view) {
    near = &view.near;
    local = trial.build(view, "ranked", kAssumedGroups).affinity;
    broad = trial.build(view, "broad", kAssumedGroups).affinity;
    tree.emplace(broad, find_communities(local, kLeafResolution, trial.seed), Linkage::average);
  }

  /// Each level starts from the one above it.
  void find_means(const std::set<int>& levels, std::uint64_t seed) {
    KMeans found;
    for (auto k = levels.rbegin(); k != levels.rend(); ++k) {
      if (*k > tree->most_groups()) continue;
      found = kmeans(near->points, *k,
                     {.starts = 0,
                      .guess = merged_centres(found, *k),
                      .max_iterations = kLevelRounds,
                      .ignore_sign = near->metric == Metric::angular,
                      .seed = seed});
      means[*k] = renumber(found.labels);
    }
  }
};

std::map<int, double> score_levels(Trial& trial, const std::vector<const View*>& views,
                                   std::deque<Ladder>& ladders) {
  const Index spaces = std::ssize(views);
  ladders.resize(spaces);
  parallel_for(spaces, [&](Index s) { ladders[s].grow(trial, *views[s]); });
  std::set<int> levels;
  for (const Ladder& ladder : ladders) add_levels(*ladder.tree, levels);
  std::vector<std::optional<SharedGaussian>> mixtures(spaces);
  parallel_for(spaces, [&](Index s) {
    ladders[s].find_means(levels, trial.seed);
    if (views[s]->near.metric == Metric::euclidean)
      mixtures[s].emplace(views[s]->near.points, views[s]->near.counts);
  });
  const std::vector<int> ks(levels.rbegin(), levels.rend());
  Vector scores = Vector::Zero(spaces * std::ssize(ks));
  parallel_for(scores.size(), [&](Index task) {
    const Ladder& ladder = ladders[task % spaces];
    const int k = std::min(ks[task / spaces], ladder.tree->most_groups());
    if (k < ladder.tree->fewest_groups() || !ladder.means.contains(k)) return;
    const auto refined = [&](Labels labels) {
      const auto& mixture = mixtures[task % spaces];
      return mixture ? mixture->refined(std::move(labels), kLevelRounds) : labels;
    };
    Labels labels = ladder.tree->level(k);
    polish_communities(ladder.broad, labels);
    scores[task] =
        level_score(ladder.local, refined(std::move(labels)), refined(ladder.means.at(k)));
  });
  std::map<int, double> by_level;
  for (Index task = 0; task < scores.size(); ++task)
    by_level[ks[task / spaces]] += scores[task] / static_cast<double>(spaces);
  return by_level;
}

/// The finest level up to k whose groups hardly touch; or the graph's pieces, if it has more.
Labels pieces_apart(const Ladder& ladder, int k, const Labels& components) {
  const Tree local(ladder.local, ladder.tree->level(ladder.tree->most_groups()), Linkage::average);
  for (; k > count_groups(components); --k) {
    Labels level = local.level(k);
    const Division division = division_of(ladder.local, level);
    if (division.leaving < kApartLeak * division.by_chance) return level;
  }
  return components;
}

std::vector<GroupCount> count_by_gap(const Graph& graph, std::uint64_t seed) {
  const Spectrum spectrum =
      laplacian_spectrum(graph, eigenvalues_to_estimate(graph.rows()),
                         {.tolerance = kGapTolerance, .seed = seed, .accurate = 0});
  std::vector<GroupCount> counts = rank_group_counts(spectrum);
  if (counts[0].k == spectrum.components && counts[0].k > 1)
    counts[0].score = std::max(counts[0].score, kClearGap);
  return counts;
}

/// Whether the first of these principal coordinates dwarfs the last, as the light on faces does.
bool is_lopsided(const MatrixF& coordinates) {
  return coordinates.col(0).norm() > kLopsided * coordinates.rightCols<1>().norm();
}

/// On subspaces the spectrum has a clear gap, and no cloud has a centre.
std::vector<GroupCount> count_subspaces(Trial& trial, const std::vector<Comparison>& comparisons) {
  std::vector<GroupCount> best;
  for (const Comparison& comparison : comparisons) {
    const Candidate& candidate = comparison.candidates[0];
    if (find_space(candidate.space).metric != Metric::angular) continue;
    const View& view = *trial.view(candidate);
    // All points of a line are one direction.
    if (view.near.size() * kAssumedGroups <= trial.points &&
        view.near.size() < kAssumedGroups * kAssumedGroups) {
      return {{static_cast<int>(std::max<Index>(1, view.near.size())), kClearGap}};
    }
    if (const auto lines = count_lines(view.positions(), trial.seed); lines && best.empty()) {
      if (*lines > 1) best.push_back({*lines, kClearGap});
      return best;
    }
    auto counts = count_by_gap(trial.build(view, candidate.graph, 2).affinity, trial.seed);
    if (best.empty() || counts[0].score > best[0].score) best = std::move(counts);
    if (best[0].score > 2 * kClearGap) break;
  }
  return !best.empty() && best[0].score >= kClearGap ? best : std::vector<GroupCount>();
}

}  // namespace

GroupCounts count_groups_of_points(Trial& trial, const DataKind& kind,
                                   const std::vector<Comparison>& comparisons,
                                   const std::function<std::optional<Candidate>()>& whitened) {
  std::vector<Candidate> spaces;
  for (const Comparison& comparison : comparisons) {
    const Candidate& candidate = comparison.candidates[0];
    if (std::ranges::count(spaces, candidate.space, &Candidate::space) == 0)
      spaces.push_back(candidate);
  }
  const auto by_angle = std::ranges::stable_partition(spaces, [](const Candidate& one) {
    return find_space(one.space).metric == Metric::euclidean;
  });
  spaces.resize(std::clamp<std::size_t>(spaces.size() - by_angle.size(), 1, kCountingSpaces));
  const View& first = *trial.view(spaces[0]);
  const Index n = first.near.size();
  if (n < 2) return {{{1, 1}}, true};
  if (kind.piled) return {{{count_piles(first.positions(), first.near.near), 1}}, true};
  const Labels components = connected_components(trial.build(first, "even", 1).affinity).labels;

  if (kind.signless) {
    // Clouds on opposite sides of the origin pass for one subspace, but are apart by distance.
    auto counts = count_subspaces(trial, comparisons);
    if (!counts.empty() && (count_groups(components) <= counts[0].k))
      return {std::move(counts), true};
  }
  std::vector<const View*> views;
  views.reserve(spaces.size());
  for (const Candidate& space : spaces) views.push_back(trial.view(space).get());
  std::deque<Ladder> ladders;
  const std::map<int, double> scores = score_levels(trial, views, ladders);
  const std::vector<GroupCount> counts = best_first(scores);
  if (const auto levelled =
          kind.wide && counts[0].score < kWeakLevel && is_lopsided(first.near.points)
              ? whitened()
              : std::nullopt) {
    std::deque<Ladder> ladder;
    auto found = best_first(score_levels(trial, {trial.view(*levelled).get()}, ladder));
    if (found[0].score > std::max(kLeastWhitenedLevel, kWhitenedShare * counts[0].score))
      return {std::move(found), false};
  }
  const int k = counts[0].k;
  const Labels pieces = pieces_apart(ladders[0], k, components);
  const int apart = std::max(1, count_groups(pieces));
  // In a plane or in space, separate pieces are the shapes that anyone would see.
  if (first.near.points.cols() <= kShapeDimensions && count_groups(components) > 1 && apart != k &&
      apart == count_groups(components)) {
    return {with_choice(counts, apart), true};
  }
  if (!are_plain(first.positions(), pieces, std::max(k, apart + 1), trial.seed))
    return {counts, false};
  return {with_choice(counts, apart), true};
}

std::vector<GroupCount> count_by_trees(const Graph& first, const Graph& second,
                                       std::uint64_t seed) {
  std::array<std::optional<Tree>, 2> trees;
  parallel_for(2, [&](Index t) {
    const Graph& graph = t == 0 ? first : second;
    trees[t].emplace(graph, find_communities(graph, kLeafResolution, seed + t), Linkage::average);
  });
  std::set<int> levels;
  add_levels(*trees[0], levels);
  levels.erase(levels.begin(), levels.lower_bound(trees[0]->fewest_groups()));
  const std::vector<int> ks(levels.begin(), levels.end());
  std::vector<double> found(ks.size());
  parallel_for(std::ssize(ks), [&](Index i) {
    found[i] = level_score(first, trees[0]->level(ks[i]), trees[1]->level(ks[i]));
  });
  std::map<int, double> scores;
  for (std::size_t i = 0; i < ks.size(); ++i) scores[ks[i]] = found[i];
  return best_first(scores);
}

std::vector<GroupCount> count_groups_of_graph(const Graph& graph, const Positions* positions,
                                              std::uint64_t seed) {
  std::vector<GroupCount> counts = count_by_gap(graph, seed);
  if (counts[0].score >= kClearGap || counts[0].k == 1) return counts;
  counts = count_by_trees(graph, graph, seed);
  const bool plain =
      positions && are_plain(*positions, Labels(graph.rows()), std::max(2, counts[0].k), seed);
  return plain ? with_choice(counts, 1) : counts;
}

}  // namespace lnrsi

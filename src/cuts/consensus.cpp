#include "cuts/consensus.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

constexpr Index kConsensusStarts = 5;
constexpr int kConsensusRounds = 10;

/// Entry (x, y) sums the counts of the points that are in group x of `a` and group y of `b`.
SparseRows overlaps(const Labels& a, const Labels& b, const std::vector<float>& counts = {}) {
  const int height = count_groups(a);
  const int width = count_groups(b);
  const auto count = [&](std::size_t i) { return counts.empty() ? 1 : counts[i]; };
  if (Index{height} * width <= std::ssize(a)) {
    MatrixF table = MatrixF::Zero(height, width);
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (a[i] != kRejected && b[i] != kRejected) table(a[i], b[i]) += count(i);
    }
    return table.sparseView();
  }
  std::vector<Eigen::Triplet<float>> pairs;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] != kRejected && b[i] != kRejected) pairs.emplace_back(a[i], b[i], count(i));
  }
  SparseRows table(height, width);
  table.setFromTriplets(pairs.begin(), pairs.end());
  return table;
}

double entropy_of_sizes(const VectorF& sizes) {
  const double total = sizes.cast<double>().sum();
  double entropy = 0;
  for (const double size : sizes) entropy -= size > 0 ? size / total * std::log(size / total) : 0;
  return entropy;
}

/// Points that every vote keeps together, which therefore move as one.
struct Atoms {
  Labels of_point;
  std::vector<float> counts;
  std::vector<Labels> votes;

  explicit Atoms(const std::vector<Vote>& given) : of_point(given[0].labels->size(), 0) {
    int count = 1;
    for (const Vote& vote : given) {
      std::vector<std::vector<std::pair<int, int>>> parts(std::exchange(count, 0));
      for (std::size_t i = 0; i < of_point.size(); ++i) {
        auto& known = parts[of_point[i]];
        const auto part = std::ranges::find(known, (*vote.labels)[i], &std::pair<int, int>::first);
        of_point[i] = part != known.end() ? part->second
                                          : known.emplace_back((*vote.labels)[i], count++).second;
      }
    }
    counts.resize(count);
    votes.assign(given.size(), Labels(count));
    for (std::size_t i = 0; i < of_point.size(); ++i) {
      if (counts[of_point[i]]++ > 0) continue;
      for (std::size_t v = 0; v < given.size(); ++v) votes[v][of_point[i]] = (*given[v].labels)[i];
    }
  }
};

struct Settled {
  Labels labels;
  double closeness = 0;
};

/// Entry (x, g) is the cosine between group x of the vote and group g of the labels. Distances
/// would split the large groups and merge the small.
SparseRows cosines_between(const Labels& vote, const Labels& labels,
                           const std::vector<float>& counts) {
  SparseRows table = overlaps(vote, labels, counts);
  const VectorF theirs = table * VectorF::Ones(table.cols());
  const VectorF ours = table.transpose() * VectorF::Ones(table.rows());
  for (Index x = 0; x < table.rows(); ++x) {
    for (SparseRows::InnerIterator entry(table, x); entry; ++entry)
      entry.valueRef() /= std::sqrt(theirs[x] * ours[entry.index()]);
  }
  return table;
}

Settled settled_from(const Atoms& atoms, const std::vector<Vote>& votes, Labels labels) {
  const std::size_t groups = labels_in_use(labels).size();
  VectorF pull = VectorF::Zero(count_groups(labels));
  std::vector<SparseRows> cosines(votes.size());
  std::vector<int> pulling;
  Settled settled;
  for (int round = 0; round < kConsensusRounds && labels != settled.labels &&
                      labels_in_use(labels).size() == groups;
       ++round) {
    check_interrupt();
    for (std::size_t v = 0; v < votes.size(); ++v)
      take_over(cosines[v], cosines_between(atoms.votes[v], labels, atoms.counts));
    settled = {labels};
    for (std::size_t a = 0; a < labels.size(); ++a) {
      for (std::size_t v = 0; v < votes.size(); ++v) {
        if (atoms.votes[v][a] == kRejected) continue;
        for (SparseRows::InnerIterator cosine(cosines[v], atoms.votes[v][a]); cosine; ++cosine) {
          if (pull[cosine.index()] == 0) pulling.push_back(cosine.index());
          pull[cosine.index()] += static_cast<float>(votes[v].weight) * cosine.value();
        }
      }
      if (pulling.empty()) continue;
      if (labels[a] != kRejected) settled.closeness += atoms.counts[a] * pull[labels[a]];
      labels[a] = std::ranges::max(pulling, {}, [&](int group) { return pull[group]; });
      for (const int group : pulling) pull[group] = 0;
      pulling.clear();
    }
  }
  return settled;
}

}  // namespace

double shared_information(const Labels& a, const Labels& b) {
  const SparseRows table = overlaps(a, b);
  const double apart = entropy_of_sizes(table * VectorF::Ones(table.cols())) +
                       entropy_of_sizes(table.transpose() * VectorF::Ones(table.rows()));
  return apart > 0 ? std::clamp(2 * (1 - entropy_of_sizes(table.coeffs()) / apart), 0.0, 1.0) : 1;
}

double entropy_of(const Labels& labels) {
  const std::vector<Index> sizes = group_sizes(labels, count_groups(labels));
  return entropy_of_sizes(
      Eigen::Map<const Eigen::Vector<Index, Eigen::Dynamic>>(sizes.data(), std::ssize(sizes))
          .cast<float>());
}

Labels consensus_of(const std::vector<Vote>& votes) {
  if (votes.size() == 1) return *votes[0].labels;
  const Atoms atoms(votes);
  std::vector<int> starts(votes.size());
  std::iota(starts.begin(), starts.end(), 0);
  std::ranges::stable_sort(starts, std::greater(), [&](int v) { return votes[v].weight; });
  std::vector<Settled> ends(std::min<Index>(kConsensusStarts, std::ssize(votes)));
  parallel_for(std::ssize(ends),
               [&](Index s) { ends[s] = settled_from(atoms, votes, atoms.votes[starts[s]]); });
  return relabelled(atoms.of_point,
                    std::ranges::max_element(ends, {}, &Settled::closeness)->labels);
}

VectorF support_for(const Labels& labels, const std::vector<Vote>& votes) {
  VectorF support = VectorF::Zero(std::ssize(labels));
  double total = 0;
  for (const auto& [vote, weight] : votes) {
    const SparseRows table = overlaps(labels, *vote);
    const VectorF ours = table * VectorF::Ones(table.cols());
    const VectorF theirs = table.transpose() * VectorF::Ones(table.rows());
    parallel_each(support.size(), 16384, [&](Index i) {
      if (labels[i] == kRejected || (*vote)[i] == kRejected) return;
      support[i] += static_cast<float>(weight) * table.coeff(labels[i], (*vote)[i]) /
                    std::max(ours[labels[i]], theirs[(*vote)[i]]);
    });
    total += weight;
  }
  return (support / total).cwiseMin(1);
}

}  // namespace lnrsi

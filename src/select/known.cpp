#include "select/known.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/choices.hpp"
#include "base/groups.hpp"
#include "base/job.hpp"
#include "cuts/shared_gaussian.hpp"
#include "features/row_keys.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/scaling.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

/// Getting this share more of the known labels right multiplies a weight by e.
constexpr double kAccuracyScale = 0.12;
/// The consensus of the cuts counts as this many learners.
constexpr double kCutsWeight = 4;
constexpr int kFolds = 3;
constexpr int kSpreadSteps = 24;
constexpr int kMixtureRounds = 10;
constexpr double kRidge = 0.1;
/// A new group is taught by this many of its surest points.
constexpr Index kNewGroupSeeds = 5;

/// A view, and the graph that labels spread over in it.
struct Ground {
  const Neighbourhoods& near;
  const Graph& graph;
};

MatrixF memberships(const Labels& labels, int k) {
  MatrixF rows = MatrixF::Zero(std::ssize(labels), k);
  for (Index i = 0; i < rows.rows(); ++i) {
    if (labels[i] != kRejected) rows(i, labels[i]) = 1;
  }
  return rows;
}

MatrixF sharpened(MatrixF scores) {
  const float spread = std::sqrt((scores.array() - scores.mean()).square().mean());
  return softmax_rows(scores * (3 / std::max(spread, 1e-30F)));
}

/// Each row becomes the mean of its neighbours' rows, plus its source.
MatrixF diffused(const Graph& graph, MatrixF rows, int steps, const MatrixF* sources = nullptr) {
  const VectorF inverse = (graph * VectorF::Ones(graph.cols())).cwiseMax(1e-12F).cwiseInverse();
  for (int step = 0; step < steps; ++step) {
    rows = sparse_times(graph, rows);
    if (sources) rows += *sources;
    rows = inverse.asDiagonal() * rows;
  }
  return rows;
}

/// Poisson learning (Calder and others, 2020): the known points are sources of their own label and
/// sinks of the others', which suits very few of them.
MatrixF learn_by_spreading(const Ground& ground, const Labels& seeds, int k) {
  MatrixF sources = memberships(seeds, k);
  const Eigen::RowVectorXf counts = sources.colwise().sum().cwiseMax(1);
  sources *= counts.cwiseInverse().asDiagonal();
  sources.colwise() -= sources.rowwise().mean();
  return sharpened(
      diffused(ground.graph, MatrixF::Zero(sources.rows(), k), kSpreadSteps, &sources));
}

MatrixF ridge_regression(const MatrixF& points, const Labels& seeds, int k) {
  std::vector<Index> rows;
  for (Index i = 0; i < std::ssize(seeds); ++i) {
    if (seeds[i] != kRejected) rows.push_back(i);
  }
  Matrix known = Points(points).copy<double>(rows);
  const Eigen::RowVectorXd mean = known.colwise().mean();
  known.rowwise() -= mean;
  Matrix gram = transposed_times(known, known);
  gram.diagonal().array() += kRidge * gram.trace() / static_cast<double>(rows.size()) + 1e-30;
  Matrix slopes =
      transposed_times(Matrix(memberships(picked(seeds, rows), k).cast<double>()), known);
  if (!solve_positive_definite(gram, slopes)) slopes.setZero();
  return sharpened(times_transposed(points, MatrixF(slopes.cast<float>())).rowwise() -
                   (mean * slopes.transpose()).cast<float>());
}

MatrixF learn_by_regression(const Ground& ground, const Labels& seeds, int k) {
  return ridge_regression(ground.near.points, seeds, k);
}

MatrixF learn_by_smoothed(const Ground& ground, const Labels& seeds, int k) {
  return ridge_regression(diffused(ground.graph, ground.near.points, 2), seeds, k);
}

/// The other points learn the groups' shape, while the known ones hold a third of the say in where
/// they are.
MatrixF learn_by_mixture(const Ground& ground, const Labels& seeds, int k) {
  const SharedGaussian mixture(ground.near.points, ground.near.counts);
  const MatrixF known = memberships(seeds, k);
  const VectorF is_known = known.rowwise().sum();
  const VectorF pull =
      ground.near.counts + is_known * (ground.near.counts.sum() / (3 * is_known.sum()));
  MatrixF shares = learn_by_spreading(ground, seeds, k);
  for (int round = 0; round < kMixtureRounds; ++round) {
    shares =
        mixture.probabilities((1 - is_known.array()).matrix().asDiagonal() * shares + known, pull);
  }
  return shares;
}

struct Learner {
  std::string_view name;
  MatrixF (*learn)(const Ground& ground, const Labels& seeds, int k);
  bool needs_positions = true;
};

constexpr std::array kLearners{
    Learner{"spreading", learn_by_spreading, false}, Learner{"regression", learn_by_regression},
    Learner{"smoothed regression", learn_by_smoothed}, Learner{"mixture", learn_by_mixture}};

/// Each point's shares of the groups. The learner's graph must have been built.
MatrixF learned(const View& view, const Candidate& candidate, const Labels& seeds, int k) {
  const Nodes& nodes = view.near.nodes;
  Labels on_nodes(nodes.count(), kRejected);
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    if (seeds[i] != kRejected && nodes.of_point[i] != kRejected)
      on_nodes[nodes.of_point[i]] = seeds[i];
  }
  MatrixF shares = MatrixF::Constant(std::ssize(seeds), k, 1.0F / k);
  if (count_groups(on_nodes) == 0) return shares;
  const MatrixF found =
      named_row(kLearners, "cut", candidate.cut)
          .learn({view.near, view.graphs.at(candidate.graph).graph.affinity}, on_nodes, k);
  for (Index i = 0; i < shares.rows(); ++i) {
    if (nodes.of_point[i] != kRejected) shares.row(i) = found.row(nodes.of_point[i]);
  }
  return shares;
}

int likeliest(const MatrixF& shares, Index row) {
  int group = 0;
  shares.row(row).maxCoeff(&group);
  return group;
}

/// The share of the known labels that a learner gives when they are held back, a fold at a time.
double held_back_accuracy(const View& view, const Candidate& candidate, const Known& known) {
  const auto members = group_members(known.labels, known.count);
  double right = 0;
  double asked = 0;
  for (int fold = 0; fold < kFolds; ++fold) {
    Labels seeds = known.labels;
    std::vector<Index> held;
    for (const auto& group : members) {
      for (Index m = fold; m < std::ssize(group) && group.size() > 1; m += kFolds)
        held.push_back(group[m]);
    }
    if (held.empty()) continue;
    for (const Index i : held) seeds[i] = kRejected;
    const MatrixF shares = learned(view, candidate, seeds, known.count);
    for (const Index i : held) right += likeliest(shares, i) == known.labels[i] ? 1 : 0;
    asked += static_cast<double>(held.size());
  }
  // With one label for each group there is nothing to hold back.
  return asked > 0 ? right / asked : 0.8;
}

/// The cut's groups under the known numbers. Those that hold fewest known points are new groups,
/// as far as k allows; any other takes the commonest label in it, or kRejected if it has none.
Labels matched_to_known(const Labels& labels, const Known& known, int k) {
  const int found = count_groups(labels);
  Labels ours;
  Labels theirs;
  std::vector<Index> held(found);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] == kRejected || known.labels[i] == kRejected) continue;
    ours.push_back(labels[i]);
    theirs.push_back(known.labels[i]);
    ++held[labels[i]];
  }
  Labels number(found, kRejected);
  if (ours.empty()) return relabelled(labels, number);
  const Confusion table = confusion(ours, theirs);
  for (Index row = 0; row < table.counts.rows(); ++row) {
    int column = table.matches[row];
    if (column < 0) Eigen::RowVectorXi(table.counts.row(row)).maxCoeff(&column);
    number[table.groups[row]] = table.classes[column];
    if (table.matches[row] >= 0) held[table.groups[row]] += std::ssize(labels);
  }
  std::vector<int> order(found);
  std::iota(order.begin(), order.end(), 0);
  const std::vector<Index> sizes = group_sizes(labels, found);
  std::ranges::stable_sort(order, {},
                           [&](int group) { return std::pair(held[group], -sizes[group]); });
  for (int added = 0; added < std::min(k - known.count, found); ++added)
    number[order[added]] = known.count + added;
  return relabelled(labels, number);
}

double accuracy_of(const Labels& labels, const Known& known) {
  Labels ours;
  Labels theirs;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (known.labels[i] == kRejected) continue;
    ours.push_back(labels[i]);
    theirs.push_back(known.labels[i]);
  }
  return ours.empty() ? 1 : 1 - score(ours, theirs).error;
}

double weight_for(double accuracy) { return std::exp((accuracy - 1) / kAccuracyScale); }

}  // namespace

bool is_learner(const Candidate& candidate) {
  return std::ranges::count(kLearners, candidate.cut, &Learner::name) > 0;
}

void steer_by_known(Trial& trial, const Known& known, std::vector<Evidence>& evidence,
                    const std::vector<Evidence>& earlier) {
  const int k = evidence[0].k;
  const std::size_t cuts = evidence.size();
  std::vector<double> weights;
  weights.reserve(cuts);
  for (const Evidence& one : evidence) {
    // A cut that was dropped may yet be the one that keeps to the labels.
    weights.push_back((one.weight + 0.01) *
                      std::pow(weight_for(accuracy_of(trial.labels(one.candidate), known)), 2));
  }
  settle_weights(weights);
  for (std::size_t i = 0; i < cuts; ++i) evidence[i].weight = weights[i];
  const double of_cuts =
      kCutsWeight * weight_for(accuracy_of(verdict_from(trial, evidence).labels, known));

  for (std::size_t i = 0; i < cuts; ++i) {
    Candidate candidate = evidence[i].candidate;
    candidate.graph = candidate.space.empty() ? "" : "ranked";
    trial.graph(candidate, candidate.graph, k);
    for (const Learner& learner : kLearners) {
      candidate.cut = learner.name;
      if ((!learner.needs_positions || trial.view(candidate)->near.size() > 0) &&
          std::ranges::count(evidence, candidate, &Evidence::candidate) == 0) {
        evidence.push_back(evidence_for(trial, candidate, k));
      }
    }
  }
  std::vector<const View*> views;
  views.reserve(evidence.size());
  for (const Evidence& one : evidence) views.push_back(trial.view(one.candidate).get());
  weights.resize(evidence.size() - cuts);
  parallel_for(std::ssize(weights), [&](Index l) {
    Evidence& one = evidence[cuts + l];
    const auto before = std::ranges::find(earlier, one.candidate, &Evidence::candidate);
    one.agreement = before != earlier.end()
                        ? before->agreement
                        : held_back_accuracy(*views[cuts + l], one.candidate, known);
    weights[l] = weight_for(one.agreement);
  });
  const double total = std::reduce(weights.begin(), weights.end(), of_cuts);
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    evidence[i].weight = (i < cuts ? evidence[i].weight * of_cuts : weights[i - cuts]) / total;
  }
}

Verdict verdict_with_known(Trial& trial, const Known& known,
                           const std::vector<Evidence>& evidence) {
  const int k = evidence[0].k;
  std::vector<Evidence> cuts;
  std::vector<Evidence> learners;
  for (const Evidence& one : evidence) (is_learner(one.candidate) ? learners : cuts).push_back(one);
  Verdict verdict = verdict_from(trial, cuts);
  const Labels matched = matched_to_known(verdict.labels, known, k);
  double of_cuts = 0;
  for (const Evidence& one : cuts) of_cuts += one.weight;
  MatrixF shares = memberships(matched, k) * of_cuts;

  Labels seeds = known.labels;
  auto members = group_members(matched, k);
  for (int group = known.count; group < k; ++group) {
    std::erase_if(members[group], [&](Index i) { return seeds[i] != kRejected; });
    std::ranges::stable_sort(members[group], std::greater(),
                             [&](Index i) { return verdict.support[i]; });
    members[group].resize(std::min(kNewGroupSeeds, std::ssize(members[group])));
    for (const Index i : members[group]) seeds[i] = group;
  }
  for (const Evidence& one : learners) {
    if (one.weight == 0) continue;
    trial.graph(one.candidate, one.candidate.graph, k);
    shares += one.weight * learned(*trial.view(one.candidate), one.candidate, seeds, k);
  }
  for (Index i = 0; i < shares.rows(); ++i) {
    verdict.labels[i] = seeds[i] != kRejected ? seeds[i] : likeliest(shares, i);
    verdict.support[i] = known.labels[i] != kRejected
                             ? 1
                             : shares(i, verdict.labels[i]) / std::max(shares.row(i).sum(), 1e-30F);
  }
  return verdict;
}

}  // namespace lnrsi

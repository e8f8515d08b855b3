#include "select/weighing.hpp"

#include <algorithm>
#include <cmath>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cuts/communities.hpp"
#include "cuts/consensus.hpp"
#include "features/row_keys.hpp"

namespace lnrsi {
namespace {

constexpr double kClearDoubt = 0.06;
constexpr double kCheapTrial = 5000;
constexpr double kClearLead = 0.2;
/// Cuts easily agree on one huge group and a few clumps. Sizes with less than this share of the
/// entropy of equal ones count for that much less.
constexpr double kLeastEvenness = 0.6;
/// The cuts of a shattered graph all merge its pieces in one way, so they can claim no more.
constexpr double kShatteredAgreement = 0.85;
/// Among cuts that agree equally, this favours those that pass through fewer edges.
constexpr double kLeakCost = 0.03;
/// Agreement is measured on this many points, which are in no order.
constexpr Index kComparedPoints = 20000;
/// k-means decides alone if it cuts under this share of the weight that the consensus cuts.
constexpr double kFarCleaner = 0.2;
/// Or under this share of all the weight, where the consensus spends a group on an outlier.
constexpr double kCleanLeak = 0.02;
/// Fewer points than this are outliers rather than a group.
constexpr Index kLeastGroup = 3;

std::vector<Vote> votes_in(const Trial& trial, const std::vector<Evidence>& evidence) {
  std::vector<Vote> votes;
  for (const Evidence& one : evidence) {
    if (one.weight > 0) votes.push_back({&trial.labels(one.candidate), one.weight});
  }
  return votes;
}

/// Graphs overlook a group of fewer points than a neighbourhood has. Only k-means, which is the
/// tightest of the cuts already, finds it, and then also has by far the shortest boundary.
void prefer_tighter_and_cleaner(Trial& trial, std::vector<Evidence>& evidence, int k) {
  const auto means = std::ranges::find_if(
      evidence, [](const Evidence& one) { return find_cut(one.candidate.cut).needs_positions; });
  if (means == evidence.end()) return;
  const Graph& graph = trial.graph(means->candidate, "even", k).graph.affinity;
  const auto leaving = [&](const Labels& labels) {
    return division_of(graph, picked(labels, trial.view(means->candidate)->near.nodes.first))
        .leaving;
  };
  const Labels& labels = trial.labels(means->candidate);
  if (std::ranges::min(group_sizes(labels, k)) < kLeastGroup) return;
  const Labels consensus = consensus_of(votes_in(trial, evidence));
  const bool has_stray_group = std::ranges::min(group_sizes(consensus, k)) < kLeastGroup;
  if (leaving(labels) >=
      std::max(kFarCleaner * leaving(consensus), has_stray_group ? kCleanLeak : 0))
    return;
  for (Evidence& one : evidence) one.weight = &one == &*means ? 1 : 0;
}

}  // namespace

Evidence evidence_for(Trial& trial, const Candidate& candidate, int k) {
  return {candidate, k, trial.points, 0, trial.view(candidate)->neighbours};
}

const Evidence& heaviest(const std::vector<Evidence>& evidence) {
  return *std::ranges::max_element(evidence, {}, &Evidence::weight);
}

std::vector<double> Weighing::compare(std::vector<Comparison> comparisons) {
  std::vector<Candidate> all;
  for (Comparison& comparison : comparisons) {
    fit_to_groups(comparison, k_, cut_);
    all.insert(all.end(), comparison.candidates.begin(), comparison.candidates.end());
  }
  trial_.run(all, k_);
  std::vector<double> doubts;
  doubts.reserve(comparisons.size());
  for (const Comparison& comparison : comparisons)
    doubts.push_back(hearings_.emplace_back(hear(comparison)).doubt());
  return doubts;
}

Hearing Weighing::hear(const Comparison& comparison) {
  const Index count = std::ssize(comparison.candidates);
  std::vector<Labels> labels;
  for (const Candidate& candidate : comparison.candidates) {
    const Labels& all = trial_.labels(candidate);
    labels.emplace_back(
        all.begin(),
        all.begin() + std::min(trial_.points, std::max(kComparedPoints, Index{50} * k_)));
  }
  Matrix shared = Matrix::Zero(count, count);
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b)
      shared(a, b) = shared(b, a) = shared_information(labels[a], labels[b]);
  }
  Hearing hearing{comparison.party, comparison.caution};
  for (Index a = 0; a < count; ++a) {
    const Candidate& candidate = comparison.candidates[a];
    double agreement = count > 1 ? shared.row(a).sum() / static_cast<double>(count - 1) : 1;
    if (k_ > 1 && trial_.view(candidate)->near.points.cols() > kShapeDimensions)
      agreement *= std::min(1.0, entropy_of(labels[a]) / (kLeastEvenness * std::log(k_)));
    agreement *= 1 - kLeakCost * trial_.leak(candidate);
    if (trial_.is_shattered(candidate)) agreement = std::min(agreement, kShatteredAgreement);
    if (count_groups(trial_.labels(candidate)) < k_) agreement = 0;
    Testimony& testimony = hearing.testimonies.emplace_back(Testimony{kWitness, agreement});
    if (!comparison.eligible[a]) continue;
    auto entry = std::ranges::find(evidence_, candidate, &Evidence::candidate);
    if (entry == evidence_.end())
      entry = evidence_.insert(entry, evidence_for(trial_, candidate, k_));
    entry->agreement = std::max(entry->agreement, agreement);
    testimony.candidate = static_cast<int>(entry - evidence_.begin());
  }
  return hearing;
}

bool Weighing::is_promising(const Comparison& comparison) {
  const auto quick = std::ranges::find(comparison.candidates, "", &Candidate::graph);
  if (quick == comparison.candidates.end() || evidence_.empty() || least_doubt() <= kClearDoubt)
    return false;
  trial_.run({*quick}, k_);
  return 1 - shared_information(trial_.labels(*quick), trial_.labels(evidence_[0].candidate)) <
         least_doubt();
}

double Weighing::least_doubt() const {
  double least = std::numeric_limits<double>::infinity();
  for (const Hearing& hearing : hearings_) least = std::min(least, hearing.doubt());
  return least;
}

bool Weighing::is_clear() const {
  // A large trial takes more doubt to be worth going on with.
  return least_doubt() <= kClearDoubt * std::max(1.0, trial_.points / kCheapTrial);
}

bool Weighing::has_far_lead() const {
  return !hearings_.empty() && least_doubt() <= kClearLead * hearings_[0].doubt();
}

std::vector<Evidence> Weighing::evidence() const {
  std::vector<Evidence> evidence = evidence_;
  const std::vector<double> weights = rank_candidates(hearings_, static_cast<int>(evidence.size()));
  for (std::size_t i = 0; i < evidence.size(); ++i) evidence[i].weight = weights[i];
  prefer_tighter_and_cleaner(trial_, evidence, k_);
  return evidence;
}

Verdict verdict_from(Trial& trial, const std::vector<Evidence>& evidence) {
  std::vector<Vote> votes = votes_in(trial, evidence);
  Labels labels = consensus_of(votes);
  // A minority's dissent is worth hearing, even where it cannot change a label.
  for (Vote& vote : votes) vote.weight = std::sqrt(vote.weight);
  VectorF support = support_for(labels, votes);
  // A cut that won alone has only its witnesses' word for it.
  if (votes.size() == 1) support *= static_cast<float>(heaviest(evidence).agreement);
  return {std::move(labels), std::move(support)};
}

}  // namespace lnrsi

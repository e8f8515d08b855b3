#include <algorithm>
#include <utility>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cluster/finish.hpp"
#include "cluster/plan.hpp"
#include "cuts/piles.hpp"
#include "cuts/spectral/components.hpp"
#include "cuts/spectral/islands.hpp"

// Runs on all the points what the sample has left to run.
namespace lnrsi {
namespace {

/// A comparison runs if its doubt on the sample is within this multiple of the least so far.
constexpr double kRivalDoubt = 1.2;

/// Groups that are too small or too close to show in a sample show among all points.
std::vector<GroupCount> recounted(const FittedPlan& plan, Trial& trial, const View& view) {
  if (plan.counts.empty()) return {};
  if (plan.piled) return {{count_piles(view.positions(), view.near.near), 1}};
  const Graph even = trial.build(view, "even", plan.k).affinity;
  const Labels pieces = connected_components(even).labels;
  const bool in_pieces = count_groups(without_islands(pieces, count_groups(pieces))) > 2 * plan.k;
  if (!plan.recount && !in_pieces) return plan.counts;
  auto counts = count_by_trees(even, trial.build(view, "ranked", plan.k).affinity, trial.seed);
  if (in_pieces || counts[0].score > plan.counts[0].score) return counts;
  return plan.counts;
}

}  // namespace

void finish_plan(const FittedPlan& plan, Neighbourhoods near, const ClusterOptions& options,
                 ClusterResult& result) {
  std::optional<Stage> stage(std::in_place, "cut", result.summary);
  near.merge_near_copies(plan.resolution, options.seed);
  const Nodes input = std::exchange(near.nodes, Nodes::one_each(near.size()));
  auto view =
      std::make_shared<View>(View{plan.coding.map.space, std::move(near), plan.coding.searched});
  Trial trial([&](const Candidate&) { return view; }, input.count(), options.parameters,
              options.seed);
  std::vector<Evidence> evidence;
  const std::vector<GroupCount> counts = recounted(plan, trial, *view);
  if (options.like.empty()) {
    Weighing weighing(trial, counts.empty() ? plan.k : counts[0].k, options.cut);
    for (const auto& [doubt, comparison] : plan.comparisons) {
      if (doubt < weighing.least_doubt() * kRivalDoubt || weighing.is_promising(comparison))
        weighing.compare({comparison});
    }
    evidence = weighing.evidence();
    if (!options.known.empty())
      steer_by_known(trial, known_on(input, options), evidence, plan.evidence);
    result.summary.candidates = plan.evidence;
    for (Evidence& one : result.summary.candidates) one.weight = 0;
  } else {
    evidence = replayed(trial, plan.evidence, plan.k);
  }
  for (Evidence& one : evidence) {
    one.points = std::ssize(input.of_point);
    one.sample = plan.sample;
    // A cut that ran alone has only the sample's word for it.
    const auto on_sample = std::ranges::find(plan.evidence, one.candidate, &Evidence::candidate);
    if (evidence.size() == 1 && on_sample != plan.evidence.end())
      one.agreement = std::min(one.agreement, on_sample->agreement);
    result.summary.candidates.push_back(one);
  }
  stage.reset();
  PointCoding coding = plan.coding;
  coding.searched = 0;
  finish({trial, input, evidence, counts, options, std::move(coding)}, result);
}

}  // namespace lnrsi

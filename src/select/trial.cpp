#include "select/trial.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/job.hpp"
#include "cuts/communities.hpp"
#include "cuts/shared_gaussian.hpp"
#include "features/row_keys.hpp"
#include "linalg/sparse.hpp"

namespace lnrsi {
namespace {

/// A graph of more nodes keeps all threads busy by itself.
constexpr Index kMostNodesSideBySide = 131072;
/// A candidate's eigenvectors only have to be good enough to group.
constexpr double kTrialTolerance = 3e-3;

void take_over(NeighbourGraph& to, NeighbourGraph&& from) {
  to.affinity.swap(from.affinity);
  to.local = std::move(from.local);
}

}  // namespace

Trial::Trial(ViewSource source, Index points, const Parameters& given, std::uint64_t seed)
    : points(points), seed(seed), source_(std::move(source)), given_(given) {}

Trial Trial::of_graph(std::shared_ptr<View> view, std::uint64_t seed) {
  const Index n = view->near.nodes.count();
  return {[view = std::move(view)](const Candidate&) { return view; }, n, {}, seed};
}

const std::shared_ptr<View>& Trial::view(const Candidate& candidate) {
  auto& view = views_[{candidate.space, candidate.whitening}];
  if (!view) view = source_(candidate);
  return view;
}

NeighbourGraph Trial::build(const View& view, std::string_view graph, int k) const {
  const GraphKind& kind = find_graph(graph);
  return kind.build(kind, {view.near, view.near.size() / k, given_, seed});
}

CutGraph& Trial::graph(const Candidate& candidate, const std::string& name, int k) {
  View& own = *view(candidate);
  CutGraph& cut = own.graphs[name];
  if (cut.graph.affinity.rows() == 0 && !name.empty()) take_over(cut.graph, build(own, name, k));
  return cut;
}

bool Trial::is_shattered(const Candidate& candidate) {
  return view(candidate)->graphs.at(candidate.graph).shattered;
}

double Trial::leak(const Candidate& candidate) {
  const View& own = *view(candidate);
  const Division division = division_of(own.graphs.at(candidate.graph).graph.affinity,
                                        picked(labels(candidate), own.near.nodes.first));
  return division.leaving > 0 && division.by_chance > 0
             ? std::min(1.0, division.leaving / division.by_chance)
             : 0;
}

void Trial::run(std::vector<Candidate> candidates, int k) {
  std::erase_if(candidates, [&](const Candidate& one) { return !labels_.try_emplace(one).second; });
  // The tasks only fill in entries that are there already.
  std::map<std::tuple<std::string, int, std::string>, std::vector<Candidate>> by_graph;
  for (const Candidate& candidate : candidates) {
    view(candidate)->graphs.try_emplace(candidate.graph);
    by_graph[{candidate.space, candidate.whitening, candidate.graph}].push_back(candidate);
  }
  std::vector<std::pair<View*, std::vector<Candidate>>> tasks;
  tasks.reserve(by_graph.size());
  for (auto& [key, sharing] : by_graph)
    tasks.emplace_back(view(sharing[0]).get(), std::move(sharing));
  // The quick cuts of positions go last, so that the threads end together.
  std::ranges::stable_partition(tasks,
                                [](const auto& task) { return !task.second[0].graph.empty(); });
  const auto run_task = [&](Index t) { run_on_graph(*tasks[t].first, tasks[t].second, k); };
  if (points <= kMostNodesSideBySide && tasks.size() > 1)
    return parallel_for(std::ssize(tasks), run_task);
  for (Index t = 0; t < std::ssize(tasks); ++t) run_task(t);
}

void Trial::run_on_graph(View& view, const std::vector<Candidate>& candidates, int k) {
  const Neighbourhoods& near = view.near;
  const std::string& name = candidates[0].graph;
  const bool ready_made = candidates[0].space.empty();
  CutGraph& cut = view.graphs.at(name);
  if (cut.graph.affinity.rows() == 0 && !name.empty()) take_over(cut.graph, build(view, name, k));
  const Positions positions = view.positions();
  Cutter cutter(cut.graph.affinity,
                {.k = k,
                 .positions = near.size() > 0 ? &positions : nullptr,
                 .past_islands = !ready_made,
                 .tolerance = ready_made ? SpectrumOptions().tolerance : kTrialTolerance,
                 .seed = seed});
  const bool by_gaussian =
      !ready_made && near.metric == Metric::euclidean &&
      (name.empty() || find_graph(name).refinement == GraphKind::Refinement::shared_gaussian);
  for (const Candidate& candidate : candidates) {
    Labels labels(near.nodes.count());
    if (k >= near.nodes.count()) {
      std::iota(labels.begin(), labels.end(), 0);
    } else if (k > 1) {
      labels = find_cut(candidate.cut).cut(cutter);
      if (by_gaussian) labels = SharedGaussian(near.points, near.counts).refined(std::move(labels));
    }
    labels_.at(candidate) = near.nodes.spread(labels);
  }
  cut.piece_sizes = cutter.piece_sizes();
  cut.shattered = cutter.is_shattered();
  if (cutter.spectrum()) cut.spectrum = std::move(cutter.spectrum());
}

}  // namespace lnrsi

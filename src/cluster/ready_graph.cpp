#include "cluster/ready_graph.hpp"

#include <bit>

#include "base/job.hpp"
#include "base/random.hpp"
#include "features/row_keys.hpp"
#include "linalg/sparse.hpp"
#include "select/group_count.hpp"

namespace lnrsi {
namespace {

/// Each round lets a node's key see one edge further. Even weights need a few.
constexpr int kStructureRounds = 4;

}  // namespace

// Weisfeiler and Leman's refinement. Sums of integers do not depend on their order.
Nodes nodes_by_structure(const Graph& affinity, std::uint64_t seed) {
  const Index n = affinity.rows();
  Keys keys(n, scrambled(seed));
  std::vector<Index> order;
  for (int round = 0; round < kStructureRounds; ++round) {
    const Keys before = keys;
    parallel_each(n, kGraphBlock, [&](Index i) {
      for (Graph::InnerIterator edge(affinity, i); edge; ++edge) {
        keys[i] += scrambled(before[edge.index()] + std::bit_cast<std::uint32_t>(edge.value()));
      }
      keys[i] = scrambled(keys[i]);
    });
    if (round == 0) continue;
    order = key_order(keys);
    if (std::ranges::adjacent_find(order, {}, [&](Index i) { return keys[i]; }) == order.end())
      break;
  }
  Nodes nodes{std::vector<int>(n), std::move(order)};
  for (int node = 0; node < n; ++node) nodes.of_point[nodes.first[node]] = node;
  return nodes;
}

void cut_ready_graph(const std::shared_ptr<View>& view, const Nodes& input,
                     const std::optional<std::string>& cut, const ClusterOptions& options,
                     std::optional<PointCoding> coding, Graph& representation,
                     ClusterResult& result) {
  Summary& summary = result.summary;
  std::optional<Stage> stage(std::in_place, "cut", summary);
  const Index n = std::ssize(input.of_point);
  Trial trial = Trial::of_graph(view, options.seed);
  std::optional<int> k = checked_k(options, n);
  std::vector<GroupCount> counts;
  std::vector<Evidence> evidence;
  if (!k) {
    const Positions positions = view->positions();
    counts = count_groups_of_graph(view->graphs[""].graph.affinity, coding ? &positions : nullptr,
                                   options.seed);
    k = counts[0].k;
  }
  if (options.like.empty()) {
    Weighing weighing(trial, *k, cut);
    weighing.compare({comparison_of_cuts(cut)});
    evidence = weighing.evidence();
    if (!options.known.empty()) steer_by_known(trial, known_on(input, options), evidence);
  } else {
    evidence = replayed(trial, options.like, *k);
  }
  for (Evidence& one : evidence) one.points = n;
  stage.reset();
  summary.candidates = evidence;
  finish({trial, input, evidence, counts, options, std::move(coding), &representation}, result);
}

}  // namespace lnrsi

#include "cuts/tree.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <tuple>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "cuts/communities.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {

Tree::Tree(const Graph& graph, Labels communities, Linkage linkage)
    : communities_(std::move(communities)), leaves_(count_groups(communities_)) {
  if (leaves_ == 0) return;
  const Graph between = contracted(graph, communities_, leaves_);
  Vector volumes = between.cast<double>() * Vector::Ones(leaves_);
  if (linkage == Linkage::nearness)
    std::ranges::copy(group_sizes(communities_, leaves_), volumes.begin());
  const double total = volumes.sum();
  std::vector<std::map<int, double>> links(leaves_);
  const auto strength = [&](int a, int b, double weight) {
    const double chance = volumes[a] * volumes[b] / total;
    return linkage == Linkage::modularity ? weight - chance : weight / chance;
  };
  // A group that grows only weakens its links, unless their weight grows too. So a queued strength
  // is an upper bound, and is brought up to date when it comes first.
  std::priority_queue<std::tuple<double, int, int>> queue;
  for (int a = 0; a < leaves_; ++a) {
    for (Graph::InnerIterator edge(between, a); edge; ++edge) {
      const int b = edge.index();
      if (b >= a || edge.value() <= 0) continue;
      links[a][b] = links[b][a] = edge.value();
      queue.emplace(strength(a, b, edge.value()), a, b);
    }
  }
  while (!queue.empty()) {
    auto [queued, kept, gone] = queue.top();
    queue.pop();
    const auto link = links[kept].find(gone);
    if (link == links[kept].end()) continue;
    if (const double now = strength(kept, gone, link->second); now < queued) {
      queue.emplace(now, kept, gone);
      continue;
    }
    check_interrupt();
    if (links[kept].size() < links[gone].size()) std::swap(kept, gone);
    merges_.push_back({kept, gone, queued});
    volumes[kept] += volumes[gone];
    for (const auto& [other, weight] : std::exchange(links[gone], {})) {
      links[other].erase(gone);
      if (other == kept) continue;
      links[other][kept] = links[kept][other] += weight;
      queue.emplace(strength(kept, other, links[kept][other]), kept, other);
    }
  }
}

Labels Tree::level(int k) const {
  Labels group(leaves_);
  std::iota(group.begin(), group.end(), 0);
  const int steps = leaves_ - std::clamp(k, fewest_groups(), leaves_);
  for (int step = steps - 1; step >= 0; --step)
    group[merges_[step].gone] = group[merges_[step].kept];
  return relabelled(communities_, renumber(std::move(group)));
}

double Tree::strength_below(int k) const {
  return k > fewest_groups() && k <= leaves_ ? merges_[leaves_ - k].strength : 0;
}

double Tree::fall_at(int k) const {
  // The communities stopped merging by themselves at about the strength of chance.
  return (k < leaves_ ? strength_below(k + 1) : 1) / (strength_below(k) + 1e-30);
}

}  // namespace lnrsi

#include "spectral/coarsen.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "runtime/job.hpp"
#include "runtime/pages.hpp"

namespace lnrsi {
namespace {

constexpr int kMergeRounds = 2;
/// An aggregate tied this much more loosely than the average is an island with a small eigenvalue
/// of its own, which merging would hide.
constexpr double kLooseTie = 0.05;

struct HeaviestEdge {
  double weight = 0;
  int to = -1;
};

/// A factor near 1, the same from both ends. Without it, equal weights would merge in long chains.
float tie_breaker(std::uint32_t i, std::uint32_t j) {
  const std::uint32_t mixed = (i * 0x9E3779B1U ^ j * 0x9E3779B1U) * 0x85EBCA6BU;
  return 1 + static_cast<float>(static_cast<int>(mixed >> 8U)) * 0x1p-28F;
}

std::vector<HeaviestEdge> heaviest_edges_out(const Laplacian& fine,
                                             const std::vector<int>& aggregate) {
  std::vector<HeaviestEdge> heaviest(fine.size());
  parallel_blocks(fine.size(), fine.rows_per_task(), [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      float best = 0;
      int to = -1;
      for (int edge = fine.begin[i]; edge < fine.end[i]; ++edge) {
        const int j = fine.columns[edge];
        const float rate = fine.rates[edge] * tie_breaker(i, j);
        if (rate <= best || aggregate[j] == aggregate[i]) continue;
        best = rate;
        to = aggregate[j];
      }
      heaviest[i] = {best * fine.mass[i], to};
    }
  });
  return heaviest;
}

/// One round of Boruvka's method: joins each aggregate to the far end of its heaviest edge.
/// Returns how many are left, numbered by first appearance.
int merge_aggregates(const Laplacian& fine, int count, std::vector<int>& aggregate) {
  const std::vector<HeaviestEdge> of_points = heaviest_edges_out(fine, aggregate);
  std::vector<HeaviestEdge> heaviest(count);
  std::vector<double> mass(count);
  for (Index i = 0; i < fine.size(); ++i) {
    mass[aggregate[i]] += fine.mass[i];
    HeaviestEdge& edge = heaviest[aggregate[i]];
    if (of_points[i].weight > edge.weight) edge = of_points[i];
  }
  double mean_tie = 0;
  for (int a = 0; a < count; ++a) mean_tie += heaviest[a].weight / mass[a] / count;

  std::vector<int> leader(count);
  std::iota(leader.begin(), leader.end(), 0);
  const auto root = [&](int a) {
    while (leader[a] != a) a = leader[a] = leader[leader[a]];
    return a;
  };
  for (int a = 0; a < count; ++a) {
    if (heaviest[a].weight <= kLooseTie * mean_tie * mass[a]) continue;
    const int own = root(a);
    const int other = root(heaviest[a].to);
    leader[std::max(own, other)] = std::min(own, other);
  }
  // Leaders come before their followers, so they have their new numbers by then.
  int merged = 0;
  for (int a = 0; a < count; ++a) leader[a] = leader[a] == a ? merged++ : leader[leader[a]];
  for (int& a : aggregate) a = leader[a];
  return merged;
}

Laplacian contract(const Laplacian& fine, const std::vector<int>& aggregate, int count) {
  Laplacian coarse{.begin = Eigen::VectorXi(count),
                   .end = Eigen::VectorXi(count),
                   .mass = Vector::Zero(count),
                   .component = Labels(count),
                   .components = fine.components};
  std::vector<int> first_member(count, -1);
  std::vector<int> next_member(fine.size());
  std::vector<int> room(count + 1);
  for (int i = static_cast<int>(fine.size()) - 1; i >= 0; --i) {
    const int a = aggregate[i];
    next_member[i] = first_member[a];
    first_member[a] = i;
    coarse.mass[a] += fine.mass[i];
    coarse.component[a] = fine.component[i];
    room[a + 1] += fine.end[i] - fine.begin[i];
  }
  std::partial_sum(room.begin(), room.end(), room.begin());
  coarse.columns = on_huge_pages<Eigen::VectorXi>(room.back());
  coarse.rates = on_huge_pages<VectorF>(room.back());
  parallel_blocks(count, coarse.rows_per_task(), [&](Index first, Index rows) {
    std::vector<int> slot(count, -1);
    int next = room[first];
    for (Index a = first; a < first + rows; ++a) {
      const int begin = coarse.begin[a] = next;
      for (int i = first_member[a]; i >= 0; i = next_member[i]) {
        const auto share = static_cast<float>(fine.mass[i] / coarse.mass[a]);
        for (int edge = fine.begin[i]; edge < fine.end[i]; ++edge) {
          const int b = aggregate[fine.columns[edge]];
          if (b == a) continue;
          if (slot[b] < begin) {
            slot[b] = next;
            coarse.columns[next] = b;
            coarse.rates[next++] = 0;
          }
          coarse.rates[slot[b]] += share * fine.rates[edge];
        }
      }
      coarse.end[a] = next;
    }
  });
  return coarse;
}

}  // namespace

Coarsening coarsen(const Laplacian& fine) {
  int count = static_cast<int>(fine.size());
  std::vector<int> aggregate(count);
  std::iota(aggregate.begin(), aggregate.end(), 0);
  for (int round = 0; round < kMergeRounds; ++round) {
    count = merge_aggregates(fine, count, aggregate);
  }
  return {contract(fine, aggregate, count), std::move(aggregate)};
}

}  // namespace lnrsi

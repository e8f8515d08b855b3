#include "cuts/spectral/coarsen.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "base/pages.hpp"

namespace lnrsi {
namespace {

constexpr int kMergeRounds = 2;
/// An aggregate tied this much more loosely than the average is an island with a small eigenvalue
/// of its own, which merging would hide.
constexpr double kLooseTie = 0.05;
constexpr Index kMergedPerTask = 16384;

/// For each point or aggregate, the heaviest edge that leaves its aggregate.
struct HeaviestEdges {
  Vector weight;
  Eigen::VectorXi to;  ///< An aggregate, or -1.
};

/// A factor near 1, the same from both ends. Without it, equal weights would merge in long chains.
float tie_breaker(std::uint32_t i, std::uint32_t j) {
  const std::uint32_t mixed = (i * 0x9E3779B1U ^ j * 0x9E3779B1U) * 0x85EBCA6BU;
  return 1 + static_cast<float>(static_cast<int>(mixed >> 8U)) * 0x1p-28F;
}

HeaviestEdges heaviest_edges_out(const Laplacian& fine, const Eigen::VectorXi& aggregate) {
  HeaviestEdges heaviest{on_huge_pages<Vector>(fine.size()), Eigen::VectorXi(fine.size())};
  parallel_each(fine.size(), fine.rows_per_edge_task(), [&](Index i) {
    float best = 0;
    int to = -1;
    for (int edge = fine.begin[i]; edge < fine.end[i]; ++edge) {
      const int j = fine.columns[edge];
      const float rate = fine.rates[edge] * tie_breaker(i, j);
      if (rate <= best || aggregate[j] == aggregate[i]) continue;
      best = rate;
      to = aggregate[j];
    }
    heaviest.weight[i] = best * fine.mass[i];
    heaviest.to[i] = to;
  });
  return heaviest;
}

/// Sets that threads can join at the same time. Each is led by its lowest member, so the result
/// does not depend on the order of the joins.
class DisjointSets {
 public:
  explicit DisjointSets(int count) : leader_(count) {
    parallel_each(count, kMergedPerTask, [&](Index a) { leader_[a] = static_cast<int>(a); });
  }

  void join(int a, int b) {
    while (true) {
      a = root(a);
      b = root(b);
      int later = std::max(a, b);
      if (a == b || leader(later).compare_exchange_weak(later, std::min(a, b))) return;
    }
  }

  /// Ends the joining. Gives each member its set's number, by first appearance, and counts the
  /// sets.
  std::pair<Eigen::VectorXi, int> numbered() && {
    int sets = 0;
    // Leaders come before their followers, so they have their numbers by then.
    for (int a = 0; a < leader_.size(); ++a) {
      const int first = std::exchange(leader_[a], sets);
      leader_[a] = leader_[first];
      sets += first == a ? 1 : 0;
    }
    return {std::move(leader_), sets};
  }

 private:
  std::atomic_ref<int> leader(int a) { return std::atomic_ref(leader_[a]); }

  int root(int a) {
    for (int above = leader(a); above != a; above = leader(a)) {
      const int further = leader(above);
      if (further != above) leader(a).store(further, std::memory_order_relaxed);
      a = further;
    }
    return a;
  }

  Eigen::VectorXi leader_;
};

/// One round of Boruvka's method: joins each aggregate to the far end of its heaviest edge.
/// Returns how many are left, numbered by first appearance.
int join_aggregates(const HeaviestEdges& heaviest, const Vector& mass, Eigen::VectorXi& aggregate) {
  const double loose = kLooseTie * heaviest.weight.cwiseQuotient(mass).mean();
  DisjointSets sets(static_cast<int>(mass.size()));
  parallel_each(mass.size(), kMergedPerTask, [&](Index a) {
    if (heaviest.weight[a] > loose * mass[a]) sets.join(static_cast<int>(a), heaviest.to[a]);
  });
  const auto numbered = std::move(sets).numbered();
  parallel_each(aggregate.size(), kMergedPerTask,
                [&](Index i) { aggregate[i] = numbered.first[aggregate[i]]; });
  return numbered.second;
}

int merge_aggregates(const Laplacian& fine, int count, Eigen::VectorXi& aggregate) {
  const HeaviestEdges of_points = heaviest_edges_out(fine, aggregate);
  if (count == fine.size()) return join_aggregates(of_points, fine.mass, aggregate);
  HeaviestEdges heaviest{Vector::Zero(count), Eigen::VectorXi::Constant(count, -1)};
  Vector mass = Vector::Zero(count);
  for (Index i = 0; i < fine.size(); ++i) {
    const int a = aggregate[i];
    mass[a] += fine.mass[i];
    // A branch would often be mispredicted.
    const int heavier = of_points.weight[i] > heaviest.weight[a] ? 1 : 0;
    heaviest.to[a] += heavier * (of_points.to[i] - heaviest.to[a]);
    heaviest.weight[a] = std::max(heaviest.weight[a], of_points.weight[i]);
  }
  return join_aggregates(heaviest, mass, aggregate);
}

Laplacian contract(const Laplacian& fine, const Eigen::VectorXi& aggregate, int count) {
  Laplacian coarse{.begin = Eigen::VectorXi(count),
                   .end = Eigen::VectorXi(count),
                   .mass = Vector::Zero(count),
                   .component = Labels(count),
                   .components = fine.components};
  std::vector<int> first_member(count, -1);
  Eigen::VectorXi next_member(fine.size());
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
  parallel_blocks(count, coarse.rows_per_edge_task(), [&](Index first, Index rows) {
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
  Eigen::VectorXi aggregate(count);
  std::iota(aggregate.begin(), aggregate.end(), 0);
  for (int round = 0; round < kMergeRounds; ++round) {
    count = merge_aggregates(fine, count, aggregate);
  }
  return {contract(fine, aggregate, count), std::move(aggregate)};
}

}  // namespace lnrsi

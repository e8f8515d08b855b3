#include "cuts/communities.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <vector>

#include "base/groups.hpp"
#include "base/job.hpp"
#include "base/random.hpp"
#include "linalg/sparse.hpp"
#include "lnrsi/score.hpp"

namespace lnrsi {
namespace {

constexpr int kMostPasses = 10;
/// A pass that moves under one node in this many is the last.
constexpr Index kSettledOneIn = 500;
/// The nodes of a batch choose at once, on all threads. They are so few of all the nodes that
/// hardly any two are neighbours. A smaller graph moves one node at a time.
constexpr Index kLeastBatchedNodes = 32768;
constexpr Index kBatches = 64;
constexpr Index kChoicesPerTask = 256;
constexpr Index kContractionTasks = 32;
constexpr Index kMeasuredRows = 20000;
constexpr double kHighestResolution = 1e6;

/// Sums weights by label. Its table follows the row's length rather than the number of labels, and
/// so stays in the cache.
class LabelSums {
 public:
  struct Sum {
    int label;
    float weight;
  };

  void start(Index most) {
    for (const unsigned slot : slots_) table_[slot] = -1;
    slots_.clear();
    sums_.clear();
    if (4 * most <= std::ssize(table_)) return;
    table_.assign(std::bit_ceil<std::size_t>(4 * most), -1);
  }

  void add(int label, float weight) {
    const auto mask = static_cast<unsigned>(table_.size() - 1);
    unsigned slot = static_cast<unsigned>(label) & mask;
    while (table_[slot] >= 0 && sums_[table_[slot]].label != label) slot = (slot + 1) & mask;
    if (table_[slot] >= 0) {
      sums_[table_[slot]].weight += weight;
      return;
    }
    table_[slot] = static_cast<int>(sums_.size());
    slots_.push_back(slot);
    sums_.push_back({label, weight});
  }

  [[nodiscard]] std::vector<Sum>& sums() { return sums_; }

 private:
  std::vector<int> table_ = std::vector<int>(1024, -1);
  std::vector<unsigned> slots_;
  std::vector<Sum> sums_;
};

class Mover {
 public:
  Mover(const Graph& graph, Labels& labels, double resolution, bool keep_groups)
      : graph_(graph),
        labels_(labels),
        keep_groups_(keep_groups),
        degrees_(graph.rows()),
        volumes_(count_groups(labels)),
        sizes_(group_sizes(labels, std::ssize(volumes_))),
        waiting_(graph.rows(), 1) {
    parallel_each(graph.rows(), kLeastBatchedNodes / 4, [&](Index i) { degrees_[i] = graph.row(i).sum(); });
    for (Index i = 0; i < graph.rows(); ++i) {
      if (labels[i] != kRejected) volumes_[labels[i]] += degrees_[i];
    }
    price_ = resolution / std::max(std::reduce(volumes_.begin(), volumes_.end()), 1e-300);
  }

  /// The seed picks where each pass starts.
  void run(std::uint64_t seed) {
    const Index n = graph_.rows();
    const Index start = static_cast<Index>(scrambled(seed) % n);
    for (int pass = 0; pass < kMostPasses; ++pass) {
      check_interrupt();
      if ((sweep(start, n) + sweep(0, start)) * kSettledOneIn <= n) return;
    }
  }

 private:
  Index sweep(Index first, Index end) {
    Index moved = 0;
    if (graph_.rows() < kLeastBatchedNodes) {
      for (Index i = first; i < end; ++i) {
        if (std::exchange(waiting_[i], 0) && move(i, best_group(i, sums_))) {
          ++moved;
          wake_neighbours(i);
        }
      }
      return moved;
    }
    Labels choices(pieces_for(graph_.rows(), kBatches));
    for (; first < end; first += std::ssize(choices)) {
      const Index count = std::min(std::ssize(choices), end - first);
      parallel_blocks(count, kChoicesPerTask, [&](Index at, Index length) {
        LabelSums sums;
        for (Index i = first + at; i < first + at + length; ++i) {
          choices[i - first] = std::exchange(waiting_[i], 0) ? best_group(i, sums) : labels_[i];
        }
      });
      std::vector<Index> movers;
      for (Index i = first; i < first + count; ++i) {
        if (move(i, choices[i - first])) movers.push_back(i);
      }
      parallel_each(std::ssize(movers), kChoicesPerTask, [&](Index m) { wake_neighbours(movers[m]); });
      moved += std::ssize(movers);
    }
    return moved;
  }

  int best_group(Index node, LabelSums& sums) const {
    const int own = labels_[node];
    if (own == kRejected) return own;
    sums.start(graph_.innerVector(node).nonZeros() + 1);
    sums.add(own, 0);
    for (Graph::InnerIterator edge(graph_, node); edge; ++edge) {
      const int label = labels_[edge.index()];
      if (edge.index() != node && label != kRejected) sums.add(label, edge.value());
    }
    const double price = price_ * degrees_[node];
    int best = own;
    // The margin keeps rounding from moving a node to and fro.
    double most = sums.sums()[0].weight - price * (volumes_[own] - degrees_[node]) + 1e-6 * degrees_[node];
    for (const auto& [label, weight] : sums.sums()) {
      if (weight <= most) continue;
      const double gain = weight - price * volumes_[label];
      if (gain > most) best = label;
      most = std::max(most, gain);
    }
    return best;
  }

  bool move(Index node, int group) {
    const int own = labels_[node];
    if (group == own || (keep_groups_ && sizes_[own] == 1)) return false;
    volumes_[own] -= degrees_[node];
    volumes_[group] += degrees_[node];
    --sizes_[own];
    ++sizes_[group];
    labels_[node] = group;
    return true;
  }

  void wake_neighbours(Index node) {
    for (Graph::InnerIterator edge(graph_, node); edge; ++edge) {
      std::atomic_ref(waiting_[edge.index()]).store(1, std::memory_order_relaxed);
    }
  }

  const Graph& graph_;
  Labels& labels_;
  bool keep_groups_;
  std::vector<float> degrees_;
  std::vector<double> volumes_;
  std::vector<Index> sizes_;
  std::vector<char> waiting_;
  double price_ = 0;
  LabelSums sums_;
};

Labels linked_nodes_apart(const Graph& graph) {
  Labels labels(graph.rows());
  for (int i = 0; i < graph.rows(); ++i) labels[i] = graph.innerVector(i).nonZeros() > 0 ? i : kRejected;
  return labels;
}

}  // namespace

Graph contracted(const Graph& graph, const Labels& labels, int count) {
  const auto members = group_members<int>(labels, count);
  std::vector<std::vector<LabelSums::Sum>> rows(count);
  parallel_blocks(count, pieces_for(count, kContractionTasks), [&](Index first, Index groups) {
    LabelSums sums;
    for (Index group = first; group < first + groups; ++group) {
      Index edges = 0;
      for (const int node : members[group]) edges += graph.innerVector(node).nonZeros();
      sums.start(std::min<Index>(edges, count));
      for (const int node : members[group]) {
        for (Graph::InnerIterator edge(graph, node); edge; ++edge) {
          if (labels[edge.index()] != kRejected) sums.add(labels[edge.index()], edge.value());
        }
      }
      rows[group] = sums.sums();
      std::ranges::sort(rows[group], {}, &LabelSums::Sum::label);
    }
  });
  return assemble_graph(count, count, [&](Index group, const auto& emit) {
    for (const auto& [label, weight] : rows[group]) emit(label, weight);
  });
}

Labels find_communities(const Graph& graph, double resolution, std::uint64_t seed) {
  Labels labels = linked_nodes_apart(graph);
  const Index linked = graph.rows() - std::ranges::count(labels, kRejected);
  if (linked == 0) return labels;
  Mover(graph, labels, resolution, false).run(seed);
  labels = renumber(std::move(labels));
  const int count = count_groups(labels);
  if (count == linked) return labels;
  const Labels coarse = find_communities(contracted(graph, labels, count), resolution, seed);
  if (count_groups(coarse) == count) return labels;
  labels = relabelled(std::move(labels), coarse);
  Mover(graph, labels, resolution, false).run(seed);
  return renumber(std::move(labels));
}

Labels enough_communities(const Graph& graph, int count, std::uint64_t seed) {
  for (double resolution = 1; 2 * count < graph.rows() && resolution < kHighestResolution;) {
    Labels labels = find_communities(graph, resolution, seed);
    const int found = count_groups(labels);
    if (found >= count || found == 0) return labels;
    // Their number grows about as the root of the resolution.
    resolution *= std::clamp(std::pow(static_cast<double>(count) / found, 2), 2.0, 16.0);
  }
  return renumber(linked_nodes_apart(graph));
}

void polish_communities(const Graph& graph, Labels& labels) {
  if (count_groups(labels) > 1) Mover(graph, labels, 1, true).run(0);
}

Division division_of(const Graph& graph, const Labels& labels) {
  Vector volumes = Vector::Zero(std::max(1, count_groups(labels)));
  double leaving = 0;
  for (Index i = 0; i < graph.rows(); i += 1 + graph.rows() / kMeasuredRows) {
    if (labels[i] == kRejected) continue;
    float degree = 0;
    float outward = 0;
    for (Graph::InnerIterator edge(graph, i); edge; ++edge) {
      degree += edge.value();
      outward += labels[edge.index()] != labels[i] ? edge.value() : 0;
    }
    volumes[labels[i]] += degree;
    leaving += outward;
  }
  const double total = std::max(volumes.sum(), 1e-300);
  return {leaving / total, 1 - (volumes / total).squaredNorm()};
}

}  // namespace lnrsi

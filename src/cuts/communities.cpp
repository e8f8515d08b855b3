#include "cuts/communities.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <span>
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

/// Sums the weights of some rows by the labels of their other ends. Each thread keeps its own, as
/// clearing one for each task would take longer than the task.
class LabelSums {
 public:
  static LabelSums& of_thread(Index labels) {
    thread_local LabelSums sums;
    if (std::ssize(sums.totals_) <= labels) {
      sums.totals_.resize(labels + 1);
      sums.met_.resize(labels + 2);
    }
    return sums;
  }

  /// Leaves out the edge to the node `skipped`. No branch depends on a label.
  void add_row(const Graph& graph, Index row, const Labels& labels, Index skipped = -1) {
    float* const totals = totals_.data() + 1;  // kRejected has the first place.
    int* const met = met_.data();
    Index count = count_;
    for (Graph::InnerIterator edge(graph, row); edge; ++edge) {
      const int label = labels[edge.index()];
      const float weight = edge.index() == skipped ? 0 : edge.value();
      met[count] = label;
      count += static_cast<unsigned>(totals[label] == 0) & static_cast<unsigned>(weight > 0);
      totals[label] += weight;
    }
    count_ = count;
  }

  [[nodiscard]] float of(int label) const { return totals_[label + 1]; }

  /// visit(label, weight) for each sum, which it clears.
  template <typename Visit>
  void take(const Visit& visit) {
    for (const int label : std::span(met_).first(std::exchange(count_, 0))) {
      const float weight = std::exchange(totals_[label + 1], 0);
      if (label != kRejected) visit(label, weight);
    }
  }

 private:
  std::vector<float> totals_;
  std::vector<int> met_;
  Index count_ = 0;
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
    parallel_each(graph.rows(), kLeastBatchedNodes / 4,
                  [&](Index i) { degrees_[i] = graph.row(i).sum(); });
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
      LabelSums& sums = LabelSums::of_thread(std::ssize(volumes_));
      for (Index i = first; i < end; ++i) {
        if (std::exchange(waiting_[i], 0) && move(i, best_group(i, sums))) {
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
        LabelSums& sums = LabelSums::of_thread(std::ssize(volumes_));
        for (Index i = first + at; i < first + at + length; ++i) {
          choices[i - first] = std::exchange(waiting_[i], 0) ? best_group(i, sums) : labels_[i];
        }
      });
      std::vector<Index> movers;
      for (Index i = first; i < first + count; ++i) {
        if (move(i, choices[i - first])) movers.push_back(i);
      }
      parallel_each(std::ssize(movers), kChoicesPerTask,
                    [&](Index m) { wake_neighbours(movers[m]); });
      moved += std::ssize(movers);
    }
    return moved;
  }

  int best_group(Index node, LabelSums& sums) const {
    const int own = labels_[node];
    if (own == kRejected) return own;
    sums.add_row(graph_, node, labels_, node);
    const double price = price_ * degrees_[node];
    int best = own;
    // The margin keeps rounding from moving a node to and fro.
    double most = sums.of(own) - price * (volumes_[own] - degrees_[node]) + 1e-6 * degrees_[node];
    sums.take([&](int label, float weight) {
      const double gain = weight - price * volumes_[label];
      best = gain > most ? label : best;
      most = std::max(most, gain);
    });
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
};

Labels linked_nodes_apart(const Graph& graph) {
  Labels labels(graph.rows());
  for (int i = 0; i < graph.rows(); ++i)
    labels[i] = graph.innerVector(i).nonZeros() > 0 ? i : kRejected;
  return labels;
}

}  // namespace

Graph contracted(const Graph& graph, const Labels& labels, int count) {
  const auto members = group_members<int>(labels, count);
  std::vector<std::vector<std::pair<int, float>>> rows(count);
  parallel_blocks(count, pieces_for(count, kContractionTasks), [&](Index first, Index groups) {
    LabelSums& sums = LabelSums::of_thread(count);
    std::vector<std::pair<int, float>> row(count);
    for (Index group = first; group < first + groups; ++group) {
      for (const int node : members[group]) sums.add_row(graph, node, labels);
      auto end = row.begin();
      sums.take([&](int label, float weight) { *end++ = {label, weight}; });
      std::sort(row.begin(), end);
      rows[group].assign(row.begin(), end);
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

#pragma once

#include <vector>

#include "base/random.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::testing {

/// Collects undirected edges.
class GraphBuilder {
 public:
  GraphBuilder& edge(int i, int j, float weight = 1) {
    edges_.emplace_back(i, j, weight);
    if (i != j) edges_.emplace_back(j, i, weight);
    return *this;
  }
  GraphBuilder& clique(int first, int size) {
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < i; ++j) edge(first + i, first + j);
    }
    return *this;
  }
  GraphBuilder& path(int first, int size) {
    for (int i = first + 1; i < first + size; ++i) edge(i - 1, i);
    return *this;
  }
  GraphBuilder& cycle(int first, int size) {
    return path(first, size).edge(first, first + size - 1);
  }
  /// Random groups, each tied to the next by one edge of the given weight.
  GraphBuilder& communities(int groups, int size, float bridge, Random& random) {
    for (int first = 0; first < groups * size; first += size) {
      cycle(first, size);
      for (int i = 0; i < 2 * size; ++i) {
        edge(first + i / 2, first + random.below(size), random.uniform());
      }
      if (first > 0) edge(first - 1, first, bridge);
    }
    return *this;
  }
  [[nodiscard]] Graph build(int n) const {
    Graph graph(n, n);
    graph.setFromTriplets(edges_.begin(), edges_.end());
    return graph;
  }

 private:
  std::vector<Eigen::Triplet<float>> edges_;
};

}  // namespace lnrsi::testing

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "features/space.hpp"
#include "solvers/local.hpp"

namespace lnrsi {

/// Which node of a graph stands for each point. Copies share one.
struct Nodes {
  std::vector<int> of_point;  ///< kRejected for a point that has no direction.
  std::vector<Index> first;   ///< Each node's first point.

  /// From `of_point`, in which every one of `count` nodes occurs.
  static Nodes from(std::vector<int> of_point, Index count);
  /// A node for each point, in their order.
  static Nodes one_each(Index count);

  [[nodiscard]] Index count() const { return std::ssize(first); }
  /// Each point's label, from its node's.
  [[nodiscard]] Labels spread(const Labels& labels) const;
};

/// The distinct rows, in an order that does not depend on theirs. For `metric` and `directions`,
/// see find_distinct(). `representatives` gets the row that each node takes its place from.
[[nodiscard]] Nodes distinct_nodes(const Points& points, Metric metric, bool directions,
                                   std::uint64_t seed, std::vector<Index>& representatives);

/// The distinct points of one space, and their nearest neighbours.
struct Neighbourhoods {
  Metric metric = Metric::euclidean;
  Nodes nodes;
  MatrixF points;
  VectorF counts;       ///< How many points each node stands for, near copies aside.
  RowMatrix<int> near;  ///< Nearest first.
  /// Weights that other machines have found already.
  std::optional<std::pair<LocalOptions, LocalWeights>> solved;

  Neighbourhoods() = default;
  /// Leaves `near` to be filled.
  Neighbourhoods(const ConstRef<float>& coordinates, const Space& space, std::uint64_t seed);

  [[nodiscard]] Index size() const { return points.rows(); }
  /// As many of the wanted neighbours as there are other points.
  [[nodiscard]] int possible(int wanted) const;
  void search(int neighbours, std::uint64_t seed);

  /// The distance within which points count as copies: a small part of the usual neighbourhood.
  [[nodiscard]] float resolution() const;
  /// Where many points have near copies, which would be their only neighbours, keeps one of each.
  void merge_near_copies(float resolution, std::uint64_t seed);

 private:
  [[nodiscard]] float distance_to(Index node, Index rank) const;
};

}  // namespace lnrsi

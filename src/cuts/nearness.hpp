#pragma once

#include <cstdint>

#include "linalg/metric.hpp"
#include "linalg/products.hpp"
#include "lnrsi/types.hpp"

// What a graph cannot say, since it has no edge there: which of its pieces lie near each other.
namespace lnrsi {

/// Where a graph's nodes lie.
struct Positions {
  ConstRef<float> points;
  Metric metric = Metric::euclidean;
  const VectorF* counts = nullptr;  ///< How often each occurs. Only piles need it.
};

/// Merges pieces into k groups, the small and the near first. Without positions the k largest are
/// the groups, and each other piece joins the group that is then smallest.
[[nodiscard]] Labels merged_pieces(const Labels& pieces, int k, const Positions* positions,
                                   std::uint64_t seed);

/// Gives each node at kRejected the commonest label among the labelled nodes nearest to it.
void label_by_nearness(Labels& labels, const Positions& positions, std::uint64_t seed);

}  // namespace lnrsi

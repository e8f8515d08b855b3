#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace lnrsi {

/// One way to group points: compare them in a space, link them in a graph, and cut that.
struct Candidate {
  std::string space;  ///< Empty for a method that has its own, as is `graph`.
  int whitening = 0;  ///< In the space "whitened": how many directions were levelled.
  std::string graph;
  std::string cut;

  auto operator<=>(const Candidate&) const = default;
};

/// A candidate that was tried, and what spoke for it.
struct Evidence {
  Candidate candidate;
  int k = 0;
  std::ptrdiff_t points = 0;  ///< How many it ran on: a sample, or all of them.
  std::ptrdiff_t sample = 0;  ///< The size of the sample that a run of many points takes.
  int neighbours = 0;         ///< How many were found for each point in its space.
  /// How well it agrees with the other cuts of its space or, for a cut that learns from known
  /// labels, with labels that were held back. From 0 to 1.
  double agreement = 0;
  double weight = 0;  ///< Its share in the result. The weights sum to 1.
};

[[nodiscard]] std::vector<std::string> space_names();
[[nodiscard]] std::vector<std::string> graph_names();
[[nodiscard]] std::vector<std::string> cut_names();

}  // namespace lnrsi

#pragma once

#include <optional>
#include <vector>

#include "cluster/coding.hpp"
#include "cluster/options.hpp"
#include "lnrsi/cluster.hpp"
#include "select/known.hpp"

// From candidates that have been weighed to the result, for every method and for a given graph.
namespace lnrsi {

/// The known labels of the trial's points, for which `input` says which each input row is.
[[nodiscard]] Known known_on(const Nodes& input, const ClusterOptions& options);

/// Runs the candidates of an earlier result that have weight, and returns their evidence.
[[nodiscard]] std::vector<Evidence> replayed(Trial& trial, std::vector<Evidence> like, int k);

/// The heaviest candidate that is a cut.
[[nodiscard]] Candidate leader_of(const std::vector<Evidence>& evidence);

struct Finishing {
  Trial& trial;
  const Nodes& input;  ///< Which of the trial's points each row of the input is.
  const std::vector<Evidence>& evidence;
  const std::vector<GroupCount>& counts;  ///< Empty if k was given.
  const ClusterOptions& options;
  /// For points: the map to the leader's space, less that space. A given graph has none.
  std::optional<PointCoding> coding;
  /// A method's own, on the leader's nodes.
  Graph* representation = nullptr;
};

/// Fills all of the result but `cleaned`, and adds to its summary.
void finish(Finishing finishing, ClusterResult& result);

}  // namespace lnrsi

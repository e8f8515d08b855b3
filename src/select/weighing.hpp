#pragma once

#include <vector>

#include "select/ranking.hpp"
#include "select/table.hpp"
#include "select/trial.hpp"

namespace lnrsi {

/// Runs comparisons, and gathers the evidence for their candidates.
class Weighing {
 public:
  /// `cut` is the one that the options ask for, if any.
  Weighing(Trial& trial, int k, std::optional<std::string> cut)
      : trial_(trial), k_(k), cut_(std::move(cut)) {}

  /// Returns the doubt of each comparison: the mean over its cuts.
  std::vector<double> compare(std::vector<Comparison> comparisons);

  /// Whether its cut that needs no graph, if it has one, agrees with those compared so far.
  [[nodiscard]] bool is_promising(const Comparison& comparison);

  /// Whether some cuts agree so well that more would add nothing.
  [[nodiscard]] bool is_clear() const;
  /// Whether some agree far better than the first.
  [[nodiscard]] bool has_far_lead() const;
  [[nodiscard]] double least_doubt() const;

  /// The eligible candidates, with their weights.
  [[nodiscard]] std::vector<Evidence> evidence() const;

 private:
  [[nodiscard]] Hearing hear(const Comparison& comparison);

  Trial& trial_;
  int k_;
  std::optional<std::string> cut_;
  std::vector<Evidence> evidence_;
  std::vector<Hearing> hearings_;
};

/// An entry of the evidence, with no agreement or weight yet.
[[nodiscard]] Evidence evidence_for(Trial& trial, const Candidate& candidate, int k);

/// The first of the heaviest entries.
[[nodiscard]] const Evidence& heaviest(const std::vector<Evidence>& evidence);

struct Verdict {
  Labels labels;    ///< Of the trial's points.
  VectorF support;  ///< How far the candidates bear each label out, from 0 to 1.
};

/// The consensus of the candidates that have weight. It depends on nothing else, so that the same
/// weights give it again.
[[nodiscard]] Verdict verdict_from(Trial& trial, const std::vector<Evidence>& evidence);

}  // namespace lnrsi

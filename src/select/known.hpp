#pragma once

#include <vector>

#include "select/weighing.hpp"

// A few known labels steer the choice, and then the groups themselves.
namespace lnrsi {

/// The known label of each of a trial's points, from 0 to `count` - 1, or kRejected.
struct Known {
  Labels labels;
  int count = 0;
};

/// Whether a candidate's cut is one that learns from known labels.
[[nodiscard]] bool is_learner(const Candidate& candidate);

/// Weighs the evidence again by how well each candidate keeps to the known labels, and adds the
/// learners of each space, weighed by labels that were held back from them. A learner that is in
/// `earlier` keeps the agreement that it has there.
void steer_by_known(Trial& trial, const Known& known, std::vector<Evidence>& evidence,
                    const std::vector<Evidence>& earlier = {});

/// As verdict_from(), with the known groups first, under their own numbers.
[[nodiscard]] Verdict verdict_with_known(Trial& trial, const Known& known,
                                         const std::vector<Evidence>& evidence);

}  // namespace lnrsi

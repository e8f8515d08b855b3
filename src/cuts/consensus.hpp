#pragma once

#include <vector>

#include "lnrsi/types.hpp"

// Comparing and combining labellings of the same points. Labels run from 0, and a point that is
// kRejected in one of them says nothing there.
namespace lnrsi {

/// The information that two labellings share, over the mean of what each holds; 1 if neither has
/// any.
[[nodiscard]] double shared_information(const Labels& a, const Labels& b);

/// The entropy of the groups' sizes.
[[nodiscard]] double entropy_of(const Labels& labels);

struct Vote {
  const Labels* labels;
  double weight;
};

/// The grouping that is most like all the votes. From each of the heaviest few, points move to the
/// group that their voted groups resemble most. It has as many groups as the vote that it started
/// from.
[[nodiscard]] Labels consensus_of(const std::vector<Vote>& votes);

/// For each point, how well its group in `labels` matches its group in the votes, from 0 to 1.
[[nodiscard]] VectorF support_for(const Labels& labels, const std::vector<Vote>& votes);

}  // namespace lnrsi

#pragma once

#include "lnrsi/summary.hpp"
#include "motion/motion_search.hpp"

namespace lnrsi {

/// The log odds that the two most alike groups are two motions and not parts of one.
/// There must be at least two groups.
[[nodiscard]] double separation(const MotionSearch& search, const RigidGroups& rigid,
                                const Labels& labels);

/// The grouping with the most groups, up to `most`, that are all separate motions.
/// Lists each number that it tried in the summary.
[[nodiscard]] MotionCandidate count_motions(const MotionSearch& search, const RigidGroups& rigid,
                                            int most, Summary& summary);

}  // namespace lnrsi

#pragma once

#include "lnrsi/motion.hpp"

namespace lnrsi {

/// A track is mistracked when its error is this many times what is usual in its group.
inline constexpr float kMistrackedStrain = 8;

/// Groups dense tracks that overlap enough in time to be solved as one. The groups' numbers do not
/// depend on the order of the rows.
[[nodiscard]] Grouping segment_stretch(const Points& rows, const MotionOptions& options);

}  // namespace lnrsi

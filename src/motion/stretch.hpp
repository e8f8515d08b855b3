#pragma once

#include "lnrsi/motion.hpp"

namespace lnrsi {

/// Groups dense tracks that overlap enough in time to be solved as one. The groups' numbers do not
/// depend on the order of the rows.
[[nodiscard]] Grouping segment_stretch(const Points& rows, const MotionOptions& options);

}  // namespace lnrsi

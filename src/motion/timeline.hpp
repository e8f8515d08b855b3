#pragma once

#include "lnrsi/motion.hpp"
#include "motion/sightings.hpp"

namespace lnrsi {

/// Cuts time into shots that no tracks join, and a long shot into overlapping stretches of a few
/// tracks' lives. Each stretch is grouped on its own, and groups that share tracks are one motion.
[[nodiscard]] Grouping segment_timeline(const Sightings& sightings, const MotionOptions& options);

}  // namespace lnrsi

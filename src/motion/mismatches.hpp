#pragma once

#include <cstdint>

#include "motion/tracks.hpp"

namespace lnrsi {

/// How little each track's neighbours bear it out. A sound track keeps its neighbours from one
/// frame to a later one. Above 1, it keeps hardly more than a random match would. No model of
/// motion is needed, so most tracks may be mismatched. The more frames a motion can be checked in,
/// the less this counts.
[[nodiscard]] VectorF measure_loneliness(const Tracks& tracks, std::uint64_t seed);

}  // namespace lnrsi

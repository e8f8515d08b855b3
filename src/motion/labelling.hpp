#pragma once

#include <vector>

#include "lnrsi/grouping.hpp"
#include "motion/rigid/rigid_groups.hpp"
#include "motion/track_neighbours.hpp"

// From the sample back to the input.
namespace lnrsi {

/// Gives every track a label, a score, a confidence and spectral coordinates, from those of the
/// sample. One that shares no frames with the sample is left at kRejected.
void label_every_track(const Tracks& tracks, const TrackPlan& plan,
                       const TrackNeighbours& neighbours, const RigidGroups& rigid,
                       const Labels& sampled, const MatrixF& embedding, Grouping& result);

}  // namespace lnrsi

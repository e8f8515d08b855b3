#pragma once

#include <vector>

#include "motion/track_graph.hpp"

// Where the paper's own model, with the nuclear norm, differs from the default for tracks.
namespace lnrsi {

/// The settings to try on tracks that are all seen throughout. One lets a track use the opposite of
/// another and one does not, since the two fail on different scenes.
[[nodiscard]] std::vector<TrackSetting> nuclear_track_settings();

/// The fourth powers of the cosines between the tracks' span_directions().
[[nodiscard]] MatrixF nuclear_track_affinity(const MatrixF& coefficients);

}  // namespace lnrsi

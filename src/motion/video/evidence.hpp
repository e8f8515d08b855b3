#pragma once

#include "motion/video/view.hpp"

namespace lnrsi {

/// The value that best splits the values into a low and a high group (Otsu, 1979).
[[nodiscard]] float best_split(VectorF values);

/// Fits the camera to a traced view, and finds the cells that defy it with their pixels' consent.
void weigh_evidence(Views& views, Index position);

}  // namespace lnrsi

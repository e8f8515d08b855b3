#pragma once

#include <string>
#include <vector>

#include "cli/outputs.hpp"
#include "motion/video/track_log.hpp"
#include "report/mask_sampler.hpp"

namespace lnrsi::cli {

/// Either may be empty.
struct VideoPaths {
  Path masks;
  Path overlay;  ///< Already claimed.
};

/// Masks one video in a single pass, handing each frame to the outputs, the log and the sampler.
[[nodiscard]] Summary mask_video(const Path& input, const MaskOptions& options,
                                 const VideoPaths& paths, Outputs& outputs,
                                 std::vector<std::string>& notes, TrackLog& log,
                                 report::MaskSampler* sampler);

}  // namespace lnrsi::cli

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/grouping.hpp"
#include "lnrsi/parameters.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {

struct MotionOptions {
  /// The number of motions, from 1 to n. Left empty, it is estimated.
  std::optional<int> k;
  Parameters parameters;
  /// Polish the spectral groups with a model of each motion.
  bool refine = true;
  /// Label mistracked points kRejected.
  bool outliers = false;
  std::uint64_t seed = 0;
  Execution execution;
};

/// Groups feature tracks by rigid motion. `tracks` is n x 2F: each row is x, y in frame 0, then
/// x, y in frame 1 and so on, in any one unit, with NaN where the point is unseen.
[[nodiscard]] Grouping segment_motion(const Points& tracks, const MotionOptions& options = {});

/// The parameters that motion segmentation takes, as the command spells them.
[[nodiscard]] std::vector<std::string> motion_options();

struct MotionProblem {
  Points tracks;
  std::optional<int> k;  ///< Replaces MotionOptions::k when set.
};

/// The same results as one call for each problem, with the threads spread over the problems.
[[nodiscard]] std::vector<Grouping> segment_motions(const std::vector<MotionProblem>& problems,
                                                    const MotionOptions& options = {});

}  // namespace lnrsi

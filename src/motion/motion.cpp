#include "lnrsi/motion.hpp"

#include <string>

#include "base/checks.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "cluster/ending.hpp"
#include "motion/sightings.hpp"
#include "motion/stretch.hpp"
#include "motion/timeline.hpp"

namespace lnrsi {
namespace {

void check_tracks(const Points& tracks) {
  check_points(tracks, Missing::allowed);
  if (tracks.cols() % 2 != 0) {
    throw InputError(text("tracks need an x and a y for each frame, but each has ", tracks.cols(),
                          " numbers; give them as n x F x 2"));
  }
  if (tracks.cols() < 4) {
    throw InputError("the tracks cover 1 frame, but motion needs at least 2; give more frames");
  }
}

}  // namespace

std::vector<std::string> motion_options() {
  return {"low-rank", "solver", "loss",   "locality",  "fit",
          "clean",    "rank",   "affine", "tolerance", "max-iterations"};
}

Grouping segment_motion(const Points& tracks, const MotionOptions& options) {
  const Job job(options.execution);
  check_tracks(tracks);
  check_k(options.k, tracks.rows());
  check_usable(options.parameters, motion_options(), "motion segmentation");
  check_parameters(options.parameters, tracks.rows(), tracks.cols());

  const Sightings sightings(tracks);
  Grouping result = segment_timeline(sightings, options);
  if (const auto marker = sightings.marker())
    result.summary.notes.push_back(describe_marker(*marker));
  if (runs_across_tracks(tracks)) {
    result.summary.warn(
        WarningKind::groups,
        "positions change smoothly from track to track, not from frame to frame; if the array is F "
        "x n x 2, swap its first two axes");
  }
  conclude(result, {options.k, options.outliers, kMistrackedStrain});
  return result;
}

std::vector<Grouping> segment_motions(const std::vector<MotionProblem>& problems,
                                      const MotionOptions& options) {
  const Job job(options.execution);
  std::vector<Grouping> results(problems.size());
  parallel_for(std::ssize(problems), [&](Index i) {
    MotionOptions own = options;
    if (problems[i].k) own.k = problems[i].k;
    results[i] = segment_motion(problems[i].tracks, own);
  });
  return results;
}

}  // namespace lnrsi

#include "lnrsi/masks.hpp"

#include "bind.hpp"
#include "call.hpp"
#include "footage.hpp"
#include "motion/video/track_log.hpp"

namespace lnrsi::python {
namespace {

nb::dict call_segment_video(nb::handle video, nb::handle on_frame, const nb::kwargs& keywords) {
  Call call(keywords);
  MaskOptions options;
  bool keeps_tracks = false;
  call.take("n_motions", options.k);
  call.take("points", options.points);
  call.take("seed", options.seed);
  call.take("tracks", keeps_tracks);
  TrackLog log(keeps_tracks);
  const auto sink = [&](const MaskedFrame& frame) {
    log.add(frame);
    const nb::gil_scoped_acquire gil;
    on_frame(frame_array(frame.mask));
  };
  const Footage footage(video);
  RunRecord run{.command = "motion"};
  Matrix tracks;
  call.run([&] {
    std::vector<std::string> notes;
    run.summary = segment_video(footage.open(notes), sink, options);
    run.summary.notes.insert(run.summary.notes.begin(), notes.begin(), notes.end());
    tracks = log.places();
  });
  run.sizes = {{"points", tracks.rows()}, {"frames", log.frames()}};
  run.count_groups(log.labels());
  nb::dict parts;
  parts["summary"] = to_summary(run);
  parts["labels"] = to_array(log.labels(), {tracks.rows()});
  const std::vector<Index> shape{tracks.rows(), log.frames(), 2};
  if (keeps_tracks) parts["tracks"] = to_array(std::move(tracks), shape);
  return parts;
}

}  // namespace

void bind_masks(nb::module_& module) { module.def("segment_video", call_segment_video); }

}  // namespace lnrsi::python

#include "arrays.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "footage.hpp"
#include "lnrsi/background.hpp"

namespace lnrsi::python {
namespace {

nb::object call_subtract_background(nb::handle video, nb::handle on_frame,
                                    const nb::kwargs& keywords) {
  Call call(keywords);
  BackgroundOptions options;
  call.take("window", options.window);
  call.take("threshold", options.threshold);
  call.take("clean_masks", options.clean_masks);
  const auto sink = [&](const Separation& parts) {
    const nb::gil_scoped_acquire gil;
    on_frame(frame_array(parts.mask), frame_array(parts.background), frame_array(parts.foreground));
  };
  const Footage footage(video);
  RunRecord run{.command = "background"};
  call.run([&] {
    std::vector<std::string> notes;
    run.summary = subtract_background(footage.open(notes), sink, options);
    run.summary.notes.insert(run.summary.notes.begin(), notes.begin(), notes.end());
  });
  return to_summary(run);
}

nb::object call_track_corners(nb::handle video, const nb::kwargs& keywords) {
  Call call(keywords);
  media::TrackingOptions options;
  call.take("corners", options.corners);
  const Footage footage(video);
  Matrix tracks;
  std::vector<std::string> notes;
  call.run([&] { tracks = media::track_corners(footage.open(notes), options); });
  const std::vector<Index> shape{tracks.rows(), tracks.cols() / 2, 2};
  return to_array(std::move(tracks), shape);
}

}  // namespace

void bind_video(nb::module_& module) {
  module.def("subtract_background", call_subtract_background);
  module.def("track_corners", call_track_corners);
}

}  // namespace lnrsi::python

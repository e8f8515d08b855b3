#include <cstdint>

#include <nanobind/stl/filesystem.h>

#include "arrays.hpp"
#include "bind.hpp"
#include "call.hpp"
#include "io/footage.hpp"
#include "lnrsi/background.hpp"

namespace lnrsi::python {
namespace {

std::optional<Frame> next_frame(nb::handle iterator) {
  const nb::gil_scoped_acquire gil;
  const nb::object item = nb::module_::import_("builtins").attr("next")(iterator, nb::none());
  if (item.is_none()) return std::nullopt;
  Frame frame;
  const auto take = [&]<typename Value>(std::vector<Value>& values) {
    const auto array = nb::cast<Packed<Value, 3>>(item);
    const std::int64_t* const shape = array.shape_ptr();
    frame.shape = {shape[0], shape[1]};
    frame.channels = static_cast<int>(shape[2]);
    values.assign(array.data(), array.data() + array.size());
  };
  nb::cast<int>(item.attr("itemsize")) == 1 ? take(frame.pixels) : take(frame.deep_pixels);
  return frame;
}

/// A path, or an iterator over H x W x channels arrays.
class Footage {
 public:
  explicit Footage(nb::handle video) : video_(video), is_path_(nb::try_cast(video, path_)) {}

  /// Needs no GIL.
  [[nodiscard]] FrameSource open(std::vector<std::string>& notes) const {
    if (is_path_) return io::open_footage(path_, notes).frames;
    return [this] { return next_frame(video_); };
  }

 private:
  nb::handle video_;
  Path path_;
  bool is_path_;
};

nb::object frame_array(const Frame& frame) {
  std::vector<Index> shape{frame.shape.height, frame.shape.width};
  if (frame.channels > 1) shape.push_back(frame.channels);
  return frame.deep_pixels.empty() ? to_array(frame.pixels, shape)
                                   : to_array(frame.deep_pixels, shape);
}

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

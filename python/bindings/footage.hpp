#pragma once

#include <cstdint>

#include <nanobind/stl/filesystem.h>

#include "arrays.hpp"
#include "io/footage.hpp"

// Frames from Python and back.
namespace lnrsi::python {

inline std::optional<Frame> next_frame(nb::handle iterator) {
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

inline nb::object frame_array(const Frame& frame) {
  std::vector<Index> shape{frame.shape.height, frame.shape.width};
  if (frame.channels > 1) shape.push_back(frame.channels);
  return frame.deep_pixels.empty() ? to_array(frame.pixels, shape)
                                   : to_array(frame.deep_pixels, shape);
}

}  // namespace lnrsi::python

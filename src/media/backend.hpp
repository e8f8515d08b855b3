#pragma once

#include <string>
#include <vector>

#include "media/media.hpp"

// What the OpenCV module offers the front. The module links nothing of ours, so no Eigen matrix and
// no job crosses this boundary.
namespace lnrsi::media {

inline constexpr double kDefaultFrameRate = 25;

struct ImageFile {
  std::string bytes;
  std::string name;
  double memory = 0;  ///< The most bytes that its decoding may take.
};

/// The job's parallel_blocks().
using Spread = void (*)(Index total, Index size, const std::function<void(Index, Index)>& task);

/// A decoded image file in its own scale, with transparency removed.
struct Brightness {
  ImageShape shape;
  std::vector<float> values;
};

/// A decoded image file. `white` is the file's value that became 255 in 8 bits. The deep pixels
/// are a 16-bit file's own values, and other deep files' with `white` at 65535.
struct ScaledFrame {
  Frame frame;
  double white = 0;
};

/// Where a track is in one frame. Tracks are numbered from 0 as they start.
struct Sighting {
  int track = 0;
  float x = 0;
  float y = 0;
};

/// Takes each frame in turn, and returns the tracks that are alive in it.
using Tracker = std::function<std::vector<Sighting>(const Frame&)>;

/// A track's latest positions as x, y pairs, oldest first.
struct Trail {
  int label = 0;
  std::vector<float> positions;
};

struct Backend {
  Brightness (*decode_brightness)(const ImageFile& file);
  /// A `channels` or `white` of 0 is taken from the image.
  ScaledFrame (*decode_frame)(const ImageFile& file, int channels, double white);
  std::string (*encode_png)(const Frame& frame);
  Video (*open_video)(const std::filesystem::path& path);
  void (*write_video)(const std::filesystem::path& path, const FrameSource& frames, double rate);
  Tracker (*make_tracker)(int corners, Spread spread);
  Frame (*draw_trails)(const Frame& frame, const std::vector<Trail>& trails);
};

/// The module's one entry point, of type `const Backend* ()`. Renumber it when this file changes.
inline constexpr const char* kBackendEntry = "lnrsi_backend_2";

/// Loads the module on the first call.
[[nodiscard]] const Backend& backend();

}  // namespace lnrsi::media

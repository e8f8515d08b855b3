#pragma once

#include <array>
#include <string>
#include <vector>

#include "media/media.hpp"
#include "motion/video/optics.hpp"

// What the OpenCV module offers the front. The module links nothing of ours, so no Eigen matrix and
// no job crosses this boundary.
namespace lnrsi::media {

inline constexpr double kDefaultFrameRate = 25;

struct ImageFile {
  std::filesystem::path path;
  double memory = 0;  ///< The most bytes that its decoding may take.
};

/// The job's parallel_blocks().
using Spread = void (*)(Index total, Index size, const std::function<void(Index, Index)>& task);

/// A page or a frame as its file stores it, and how the file says to show it.
struct StoredPage {
  Picture picture;
  std::string exif;
  int orientation = 1;  ///< Numbered as in EXIF, and used where there is none.
  std::vector<std::array<std::uint8_t, 4>> palette;  ///< Red, green, blue and opacity.
  bool is_negative = false;                          ///< 0 is white.
  bool is_premultiplied = false;
};
using StoredPages = std::function<std::optional<StoredPage>()>;

struct StoredVideo {
  StoredPages frames;
  double frames_per_second = 0;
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
  StoredPages (*open_image)(const ImageFile& file);
  StoredVideo (*open_video)(const ImageFile& file, int threads);
  void (*write_video)(const std::filesystem::path& path, const FrameSource& frames, double rate,
                      int threads);
  Tracker (*make_tracker)(int corners, Spread spread);
  Frame (*draw_trails)(const Frame& frame, const std::vector<Trail>& trails);
  Frame (*draw_mask)(const Frame& frame, const Frame& mask);
  Optics optics;
};

/// The module's one entry point, of type `const Backend* ()`. Renumber it when this file changes.
inline constexpr const char* kBackendEntry = "lnrsi_backend_4";

/// Loads the module on the first call.
[[nodiscard]] const Backend& backend();

}  // namespace lnrsi::media

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "lnrsi/execution.hpp"
#include "lnrsi/frame.hpp"
#include "lnrsi/types.hpp"
#include "media/picture.hpp"

// Images, video and tracking. The work is done by a module that links OpenCV, FFmpeg and the
// image libraries, and is loaded on the first call; where it is missing, that call throws
// std::runtime_error with the remedy. Bad files throw InputError. Only local files are ever opened.
namespace lnrsi::media {

/// The pages of an image file, upright. `at_once` files share the memory that is left. Safe to call
/// from several threads.
[[nodiscard]] Pages open_image(const std::filesystem::path& path,
                               PictureForm form = PictureForm::seen, int at_once = 1);

/// The bytes of a PNG file, in 16 bits if the frame has them. It needs no module. Safe to call from
/// several threads.
[[nodiscard]] std::string encode_png(const Frame& frame);

struct Video {
  /// Throws InputError, naming the file, if it is damaged, cut short or changes size.
  FrameSource frames;
  double frames_per_second = 0;  ///< 25 where the input does not say.
};

[[nodiscard]] Video open_video(const std::filesystem::path& path);
/// The pages of image files as the frames of a video, in the order given.
[[nodiscard]] Video open_frames(const std::vector<std::filesystem::path>& files);

/// Writes every frame to `path`, whose extension (.mp4, .mov, .mkv or .avi) sets the format.
/// The write is not atomic: give a temporary name with the same extension. A failure throws
/// std::system_error.
void write_video(const std::filesystem::path& path, const FrameSource& frames,
                 double frames_per_second);

struct TrackingOptions {
  /// The most points followed at one time, at least 1. Lost ones are replaced.
  int corners = 600;
  Execution execution;
};

/// Follows corners through a video. The result is n x 2F, as segment_motion() takes it: x, y in
/// pixels for each frame, NaN where unseen. Throws InputError for a single frame, or if nothing
/// can be followed.
[[nodiscard]] Matrix track_corners(const FrameSource& frames, const TrackingOptions& options = {});

/// The same frames in colour, with each track drawn in its label's colour (grey if rejected).
/// `tracks` must outlive the result.
[[nodiscard]] FrameSource draw_tracks(FrameSource frames, const Points& tracks, Labels labels);

}  // namespace lnrsi::media

#pragma once

#include <opencv2/core.hpp>

#include "media/backend.hpp"

// The functions behind Backend, and the conversions that they share.
namespace lnrsi::media::opencv {

/// A view of the frame's pixels, which must not be written to. Colour is red, green, blue.
[[nodiscard]] cv::Mat view_of(const Frame& frame);
/// A copy of an 8-bit image that is grey or in OpenCV's blue, green, red.
[[nodiscard]] Frame frame_from(const cv::Mat& image);
/// The reverse, always in colour.
[[nodiscard]] cv::Mat colour_image(const Frame& frame);

/// Lets an image be refused for its size before it is decoded.
void watch_allocations();

/// Keeps FFmpeg's messages off standard error.
void capture_ffmpeg_log();

Brightness decode_brightness(const ImageFile& file);
ScaledFrame decode_frame(const ImageFile& file, int channels, double white);
std::string encode_png(const Frame& frame);
Video open_video(const std::filesystem::path& path);
void write_video(const std::filesystem::path& path, const FrameSource& frames, double rate);
Tracker make_tracker(int corners, Spread spread);
Frame draw_trails(const Frame& frame, const std::vector<Trail>& trails);

}  // namespace lnrsi::media::opencv

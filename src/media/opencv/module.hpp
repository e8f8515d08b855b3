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

Tracker make_tracker(int corners, Spread spread);
Frame resize_frame(const Frame& frame, ImageShape shape);
Flow find_flow(const Frame& from, const Frame& to, const Flow& guess);
Frame draw_trails(const Frame& frame, const std::vector<Trail>& trails);
Frame draw_mask(const Frame& frame, const Frame& mask);

}  // namespace lnrsi::media::opencv

#include <algorithm>
#include <array>

#include <opencv2/imgproc.hpp>

#include "media/opencv/module.hpp"

namespace lnrsi::media::opencv {
namespace {

/// Okabe and Ito's colours, which most colour-blind people can tell apart, as 0xRRGGBB.
constexpr std::array kMotionColours{0x56B4E9, 0xE69F00, 0x009E73, 0xF0E442,
                                    0xCC79A7, 0xD55E00, 0x0072B2};
constexpr int kRejectedColour = 0x999999;
/// Dots grow by a pixel for each this many pixels of the frame's shorter side.
constexpr int kSidePerRadius = 200;

cv::Scalar colour_of(int label) {
  const int rgb = label < 0 ? kRejectedColour : kMotionColours.at(label % kMotionColours.size());
  return cv::Scalar_<int>(rgb % 256, rgb / 256 % 256, rgb / 65536);
}

}  // namespace

Frame draw_trails(const Frame& frame, const std::vector<Trail>& trails) {
  cv::Mat image = colour_image(frame);
  const int radius = 1 + std::max(1, std::min(image.rows, image.cols) / kSidePerRadius);
  for (const auto& [label, positions] : trails) {
    std::vector<cv::Point> path;
    for (std::size_t i = 0; i < positions.size(); i += 2) {
      path.emplace_back(cvRound(positions[i]), cvRound(positions[i + 1]));
    }
    cv::polylines(image, path, false, colour_of(label), radius / 2, cv::LINE_AA);
    cv::circle(image, path.back(), radius + 1, cv::Scalar::all(0), cv::FILLED, cv::LINE_AA);
    cv::circle(image, path.back(), radius, colour_of(label), cv::FILLED, cv::LINE_AA);
  }
  return frame_from(image);
}

Frame draw_mask(const Frame& frame, const Frame& mask) {
  constexpr double kTint = 0.45;
  cv::Mat image = colour_image(frame);
  const int stroke = std::max(1, std::min(image.rows, image.cols) / kSidePerRadius);
  std::array<bool, 256> is_present{};
  for (const std::uint8_t number : mask.pixels) is_present.at(number) = true;
  for (int number = 1; number < std::ssize(is_present); ++number) {
    if (!is_present.at(number)) continue;
    const cv::Mat object = view_of(mask) == number;
    const cv::Rect box = cv::boundingRect(object);
    cv::Mat(image(box) * (1 - kTint) + colour_of(number) * kTint).copyTo(image(box), object(box));
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(object(box), outlines, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE, box.tl());
    cv::polylines(image, outlines, true, colour_of(number), stroke, cv::LINE_AA);
    const cv::Point corner(box.x, std::max(box.y, 10 * stroke));
    for (const auto& [colour, width] :
         {std::pair(cv::Scalar::all(0), stroke + 2), std::pair(colour_of(number), stroke)}) {
      cv::putText(image, std::to_string(number), corner, cv::FONT_HERSHEY_SIMPLEX, 0.4 * stroke,
                  colour, width, cv::LINE_AA);
    }
  }
  return frame_from(image);
}

}  // namespace lnrsi::media::opencv

#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "media/opencv/module.hpp"

namespace lnrsi::media::opencv {

namespace {

/// Half of OpenCV's default, which smears thin limbs.
constexpr float kFlowSmoothness = 10;

}  // namespace

Frame resize_frame(const Frame& frame, ImageShape shape) {
  Frame resized{shape, frame.channels};
  resized.pixels.resize(shape.height * shape.width * frame.channels);
  cv::Mat from = view_of(frame);
  const cv::Mat to = view_of(resized);
  // Halving has a fast path, and leaves too little for interpolation to alias.
  while (from.rows >= 2 * to.rows && from.cols >= 2 * to.cols) {
    cv::resize(cv::Mat(from), from, {from.cols / 2, from.rows / 2}, 0, 0, cv::INTER_AREA);
  }
  cv::resize(from, to, to.size(), 0, 0, cv::INTER_LINEAR);
  return resized;
}

Flow find_flow(const Frame& from, const Frame& to, const Flow& guess) {
  // Dense inverse search (Kroeger et al., 2016). The frames come at the size that it should work
  // at.
  const cv::Ptr<cv::DISOpticalFlow> search =
      cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_MEDIUM);
  search->setFinestScale(0);
  search->setVariationalRefinementAlpha(kFlowSmoothness);
  cv::Mat steps;
  if (!guess.steps.empty())
    steps = cv::Mat(guess.steps, true).reshape(2, static_cast<int>(from.shape.height));
  search->calc(view_of(from), view_of(to), steps);
  return {from.shape, {steps.ptr<float>(), steps.ptr<float>() + 2 * steps.total()}};
}

}  // namespace lnrsi::media::opencv

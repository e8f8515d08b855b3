#include "media/opencv/module.hpp"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgproc.hpp>

#include "media/codecs/codecs.hpp"

namespace lnrsi::media::opencv {

cv::Mat view_of(const Frame& frame) {
  return {static_cast<int>(frame.shape.height), static_cast<int>(frame.shape.width),
          CV_8UC(frame.channels), const_cast<std::uint8_t*>(frame.pixels.data())};
}

Frame frame_from(const cv::Mat& image) {
  Frame frame{{image.rows, image.cols}, image.channels(), {}};
  frame.pixels.resize(image.total() * image.channels());
  cv::Mat pixels(image.size(), image.type(), frame.pixels.data());
  if (frame.channels == 1) {
    image.copyTo(pixels);
  } else {
    cv::cvtColor(image, pixels, cv::COLOR_BGR2RGB);
  }
  return frame;
}

cv::Mat colour_image(const Frame& frame) {
  cv::Mat image;
  cv::cvtColor(view_of(frame), image, frame.channels == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_RGB2BGR);
  return image;
}

extern "C" const Backend* lnrsi_backend_4() {
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  // The count is one for the process and unsafe to change in use, so the job's threads do the work.
  cv::setNumThreads(1);
  codecs::capture_ffmpeg_log();
  static const Backend functions{
      codecs::open_image, codecs::open_video, codecs::write_video,      make_tracker,
      draw_trails,        draw_mask,          {resize_frame, find_flow}};
  return &functions;
}

}  // namespace lnrsi::media::opencv

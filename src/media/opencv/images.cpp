#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <mutex>
#include <numeric>
#include <string_view>

#include <fcntl.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <unistd.h>

#include "base/text.hpp"
#include "media/opencv/module.hpp"

namespace lnrsi::media::opencv {
namespace {

/// Later frames of a deep image sequence may be this much brighter than the first.
constexpr double kBrightnessHeadroom = 2;
constexpr Index kValuesPerStuckOne = 1000;
/// The decoded image, and its copies in float.
constexpr double kBytesPerDecodedValue = 12;

/// libpng and libjpeg print to standard error, and OpenCV has no switch for that.
class MutedStandardError {
 public:
  MutedStandardError() {
    const std::scoped_lock lock(mutex_);
    if (users_++ > 0) return;
    saved_ = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    const int sink = saved_ < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (sink < 0) return;
    dup2(sink, STDERR_FILENO);
    close(sink);
  }
  ~MutedStandardError() {
    const std::scoped_lock lock(mutex_);
    if (--users_ > 0 || saved_ < 0) return;
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }
  MutedStandardError(const MutedStandardError&) = delete;
  MutedStandardError& operator=(const MutedStandardError&) = delete;

 private:
  static inline std::mutex mutex_;
  static inline int users_ = 0;
  static inline int saved_ = -1;
};

/// Marks the file that this thread is decoding.
class Decoding {
 public:
  explicit Decoding(const ImageFile& file) { current = &file; }
  ~Decoding() { current = nullptr; }
  Decoding(const Decoding&) = delete;
  Decoding& operator=(const Decoding&) = delete;

  static inline thread_local const ImageFile* current = nullptr;
};

/// A small file can unpack to gigabytes, and OpenCV tells its size only by allocating that.
class WatchedAllocator : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int axes, const int* sizes, int type, void* data, std::size_t* steps,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    const double values =
        std::accumulate(sizes, sizes + axes, 1.0, std::multiplies()) * CV_MAT_CN(type);
    if (const ImageFile* file = Decoding::current;
        file && !data && kBytesPerDecodedValue * values > file->memory) {
      throw InputError(text(file->name, " has ", sizes[0], "x", sizes[axes - 1],
                            " pixels, which is too many for the memory limit"));
    }
    return plain_->allocate(axes, sizes, type, data, steps, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access,
                cv::UMatUsageFlags usage) const override {
    return plain_->allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { plain_->deallocate(data); }

 private:
  const cv::MatAllocator* plain_ = cv::Mat::getDefaultAllocator();
};

bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8"); }

/// The decoder would return a cut JPEG with its lower part made up. A whole one has an end marker
/// after the start of its scan; the segments before that are skipped, as they may hold a thumbnail.
bool jpeg_is_whole(std::string_view bytes) {
  const auto at = [&](std::size_t i) { return static_cast<unsigned char>(bytes[i]); };
  constexpr unsigned char kMarker = 0xFF;
  constexpr unsigned char kStartOfScan = 0xDA;
  std::size_t i = 2;
  while (i + 4 <= bytes.size() && at(i) == kMarker && at(i + 1) != kStartOfScan) {
    i += at(i + 1) == kMarker ? 1 : 2 + 256 * at(i + 2) + at(i + 3);
  }
  return bytes.find("\xFF\xD9", i) != std::string_view::npos;
}

double full_scale(int depth) {
  if (depth == CV_8U) return std::numeric_limits<std::uint8_t>::max();
  return depth == CV_16U ? std::numeric_limits<std::uint16_t>::max() : 1;
}

/// Cameras often fill only 10 or 12 of a file's 16 bits, and a few of their pixels may be stuck.
double white_level(const cv::Mat& image) {
  std::vector<float> values;
  image.reshape(1, 1).convertTo(values, CV_32F);
  std::erase_if(values, [](float value) { return !(value > 0) || std::isinf(value); });
  const double full = full_scale(image.depth());
  if (values.empty()) return full;
  const auto bright = values.end() - 1 - std::ssize(values) / kValuesPerStuckOne;
  std::ranges::nth_element(values, bright);
  const double white = kBrightnessHeadroom * *bright;
  return *bright <= full ? std::min(white, full) : white;
}

/// Lays a picture with transparency on white paper, or on black if what it shows is light.
cv::Mat flatten_alpha(const cv::Mat& image) {
  const double white = full_scale(image.depth());
  std::vector<cv::Mat> planes;
  cv::split(image, planes);
  cv::Mat alpha;
  planes.back().convertTo(alpha, CV_32F, 1 / white);
  planes.pop_back();
  const cv::Scalar shown = cv::mean(image, alpha > 0);
  const double paper = shown[0] + shown[1] + shown[2] > 1.5 * white ? 0 : white;
  for (cv::Mat& plane : planes) {
    cv::Mat values;
    plane.convertTo(values, CV_32F);
    cv::Mat(values.mul(alpha) + paper * (1 - alpha)).convertTo(plane, image.depth());
  }
  cv::Mat flat;
  cv::merge(planes, flat);
  return flat;
}

/// Grey or blue, green, red, at the file's own depth.
cv::Mat decode_image(const ImageFile& file) {
  const std::string& bytes = file.bytes;
  cv::Mat image;
  if (!bytes.empty() && bytes.size() <= std::numeric_limits<int>::max() &&
      (!is_jpeg(bytes) || jpeg_is_whole(bytes))) {
    const MutedStandardError muted;
    const Decoding decoding(file);
    // Only the first mode turns a photograph upright, and only the second keeps transparency.
    const int mode =
        is_jpeg(bytes) ? cv::IMREAD_ANYCOLOR + cv::IMREAD_ANYDEPTH : cv::IMREAD_UNCHANGED;
    try {
      image = cv::imdecode(
          {reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())}, mode);
    } catch (const cv::Exception& error) {
      if (error.func == "validateInputImageSize") {
        throw InputError(
            text(file.name, " is past OpenCV's limit of 2^30 pixels and 2^20 on a side"));
      }
    }
  }
  if (image.empty() || image.channels() == 2 || image.channels() > 4) {
    throw InputError(
        text("cannot decode ", file.name, ": it is cut short, damaged or not an image"));
  }
  return image.channels() == 4 ? flatten_alpha(image) : image;
}

}  // namespace

void watch_allocations() {
  // Never freed, since OpenCV may allocate until the process ends.
  static auto* const allocator = new WatchedAllocator;
  cv::Mat::setDefaultAllocator(allocator);
}

Brightness decode_brightness(const ImageFile& file) {
  cv::Mat image;
  decode_image(file).convertTo(image, CV_32F);
  if (image.channels() == 3) cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
  return {{image.rows, image.cols}, {image.ptr<float>(), image.ptr<float>() + image.total()}};
}

ScaledFrame decode_frame(const ImageFile& file, int channels, double white) {
  cv::Mat image = decode_image(file);
  cv::Mat deep;
  if (image.depth() != CV_8U) {
    if (white == 0) white = white_level(image);
    image.convertTo(deep, CV_16U, image.depth() == CV_16U ? 1 : full_scale(CV_16U) / white);
    image.convertTo(image, CV_8U, full_scale(CV_8U) / white);
  }
  for (cv::Mat* version : {&image, &deep}) {
    if (version->empty() || channels == 0 || channels == version->channels()) continue;
    cv::cvtColor(*version, *version, channels == 1 ? cv::COLOR_BGR2GRAY : cv::COLOR_GRAY2BGR);
  }
  Frame frame = frame_from(image);
  if (!deep.empty()) {
    if (frame.channels == 3) cv::cvtColor(deep, deep, cv::COLOR_BGR2RGB);
    frame.deep_pixels.assign(deep.ptr<ushort>(), deep.ptr<ushort>() + frame.pixels.size());
  }
  return {std::move(frame), white};
}

std::string encode_png(const Frame& frame) {
  const cv::Mat stored =
      frame.deep_pixels.empty()
          ? view_of(frame)
          : cv::Mat(frame.deep_pixels).reshape(frame.channels, frame.shape.height);
  cv::Mat swapped;
  if (frame.channels == 3) cv::cvtColor(stored, swapped, cv::COLOR_RGB2BGR);
  std::vector<uchar> bytes;
  if (!cv::imencode(".png", frame.channels == 1 ? stored : swapped, bytes)) {
    throw std::runtime_error("OpenCV could not encode a PNG image");
  }
  return {bytes.begin(), bytes.end()};
}

}  // namespace lnrsi::media::opencv

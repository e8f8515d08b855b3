#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdarg>
#include <cstring>
#include <memory>

#include <dlfcn.h>
#include <opencv2/videoio.hpp>

#include "base/text.hpp"
#include "media/opencv/module.hpp"

namespace lnrsi::media::opencv {
namespace {

constexpr int kFfmpegErrorLevel = 16;
/// Containers that do not know their rate report their clock's instead.
constexpr double kHighestFrameRate = 1000;

/// FFmpeg has one log for the process, so its complaints are counted for the process.
std::atomic<long> ffmpeg_complaints = 0;

void count_complaint(void* /*context*/, int level, const char* format, va_list /*arguments*/) {
  if (level <= kFfmpegErrorLevel || std::strstr(format, "corrupt")) ++ffmpeg_complaints;
}

class VideoFile {
 public:
  explicit VideoFile(const std::filesystem::path& path)
      : name_(text(path)), capture_(path.string(), cv::CAP_FFMPEG) {
    // FFmpeg would play a text file as a scrolling terminal.
    const bool is_text = static_cast<int>(capture_.get(cv::CAP_PROP_FOURCC)) ==
                         cv::VideoWriter::fourcc('a', 'n', 's', 'i');
    if (!capture_.isOpened() || is_text) {
      throw InputError(text("cannot decode ", name_, ": it is cut short, damaged or not a video"));
    }
    stated_frames_ = capture_.get(cv::CAP_PROP_FRAME_COUNT);
  }

  [[nodiscard]] double rate() const {
    const double stated = capture_.get(cv::CAP_PROP_FPS);
    return stated > 0 && stated <= kHighestFrameRate ? stated : kDefaultFrameRate;
  }

  [[nodiscard]] double stated_frames() const { return stated_frames_; }

  std::optional<Frame> next() {
    if (capture_.read(image_)) {
      ++frames_read_;
      return frame_from(image_);
    }
    // The stated count may be an estimate, so falling short of it proves nothing on its own.
    if (frames_read_ == 0 || (frames_read_ < stated_frames_ && ffmpeg_complaints > complaints_)) {
      throw InputError(text(name_, " is cut short or damaged: only ", frames_read_,
                            " frames could be decoded; copy or encode it again"));
    }
    return std::nullopt;
  }

 private:
  long complaints_ = ffmpeg_complaints;
  std::string name_;
  cv::VideoCapture capture_;
  cv::Mat image_;
  double stated_frames_ = 0;
  Index frames_read_ = 0;
};

/// The codecs to try for a file, best first: not every FFmpeg has H.264.
std::vector<int> codecs_for(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".avi") return {cv::VideoWriter::fourcc('M', 'J', 'P', 'G')};
  if (extension == ".mp4" || extension == ".mov" || extension == ".mkv") {
    return {cv::VideoWriter::fourcc('a', 'v', 'c', '1'),
            cv::VideoWriter::fourcc('m', 'p', '4', 'v')};
  }
  throw InputError(
      text("a video's name must end in .mp4, .mov, .mkv or .avi, not '", extension, "'"));
}

/// The writer reports no failure, not even a full disk, so the file is opened again.
bool holds_frames(const std::filesystem::path& path, Index count) {
  try {
    return VideoFile(path).stated_frames() + 1 >= static_cast<double>(count);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void capture_ffmpeg_log() {
  using SetCallback = void (*)(decltype(&count_complaint));
  if (void* const set = dlsym(RTLD_DEFAULT, "av_log_set_callback")) {
    reinterpret_cast<SetCallback>(set)(count_complaint);
  }
}

Video open_video(const std::filesystem::path& path) {
  const auto file = std::make_shared<VideoFile>(path);
  return {[file] { return file->next(); }, file->rate()};
}

void write_video(const std::filesystem::path& path, const FrameSource& frames, double rate) {
  const std::vector<int> codecs = codecs_for(path);
  cv::VideoWriter writer;
  Index count = 0;
  while (const std::optional<Frame> frame = frames()) {
    cv::Mat image = colour_image(*frame);
    // The codecs need even sides.
    cv::copyMakeBorder(image, image, 0, image.rows % 2, 0, image.cols % 2, cv::BORDER_REPLICATE);
    const auto open = [&](int codec) {
      return writer.open(path.string(), cv::CAP_FFMPEG, codec, rate, image.size());
    };
    if (count++ == 0 && std::none_of(codecs.begin(), codecs.end(), open)) {
      throw std::runtime_error(text("cannot write the video ", path, ": check its folder"));
    }
    writer.write(image);
  }
  if (count == 0) throw InputError("a video needs at least one frame");
  writer.release();
  if (!holds_frames(path, count)) {
    throw std::runtime_error(text("the video ", path, " was not written whole: check the disk"));
  }
}

}  // namespace lnrsi::media::opencv

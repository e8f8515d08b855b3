#include <algorithm>
#include <deque>
#include <fstream>
#include <sstream>

#include "base/frames.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "media/backend.hpp"

namespace lnrsi::media {
namespace {

/// Image files decoded at one time, spread over the job's threads.
constexpr std::size_t kFramesAhead = 8;

/// Also keeps addresses, devices and pipes away from the decoders.
void require_plain_file(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError(text("cannot read ", path, ": ", error ? error.message() : "not a file"));
  }
}

ImageFile image_file(const std::filesystem::path& path) {
  require_plain_file(path);
  require_memory(2.0 * std::filesystem::file_size(path), text("reading ", path));
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(text("cannot read ", path, ": check its permissions"));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return {std::move(bytes).str(), text(path), memory_budget()};
}

/// The first file sets the size, the channels and the scale of the rest.
class FrameFiles {
 public:
  explicit FrameFiles(std::vector<std::filesystem::path> files) : files_(std::move(files)) {}

  std::optional<Frame> operator()() {
    if (ready_.empty()) read_ahead();
    if (ready_.empty()) return std::nullopt;
    Frame frame = std::move(ready_.front());
    ready_.pop_front();
    return frame;
  }

 private:
  void read_ahead() {
    const std::size_t count = std::min(next_ == 0 ? 1 : kFramesAhead, files_.size() - next_);
    std::vector<ScaledFrame> batch(count);
    parallel_for(std::ssize(batch), [&](Index i) {
      const std::filesystem::path& file = files_[next_ + i];
      batch[i] = backend().decode_frame(image_file(file), channels_, white_);
    });
    for (auto& [frame, white] : batch) {
      if (next_ == 0) {
        shape_ = frame.shape;
        channels_ = frame.channels;
        white_ = white;
      }
      if (frame.shape != shape_) {
        throw InputError(text("frames must have one size, but ", files_[next_], " is ",
                              describe_size(frame.shape), " and ", files_[0], " is ",
                              describe_size(shape_)));
      }
      ready_.push_back(std::move(frame));
      ++next_;
    }
  }

  std::vector<std::filesystem::path> files_;
  std::size_t next_ = 0;
  std::deque<Frame> ready_;
  ImageShape shape_;
  int channels_ = 0;
  double white_ = 0;
};

}  // namespace

MatrixF read_grey_image(const std::filesystem::path& path) {
  const Brightness image = backend().decode_brightness(image_file(path));
  return Eigen::Map<const MatrixF>(image.values.data(), image.shape.height, image.shape.width);
}

std::string encode_png(const Frame& frame) {
  check_frame(frame, Depth::either);
  return backend().encode_png(frame);
}

Video open_video(const std::filesystem::path& path) {
  require_plain_file(path);
  // FFmpeg reads a relative name with a colon in it as a protocol.
  return backend().open_video(std::filesystem::absolute(path));
}

Video open_frames(const std::vector<std::filesystem::path>& files) {
  return {FrameFiles(files), kDefaultFrameRate};
}

void write_video(const std::filesystem::path& path, const FrameSource& frames,
                 double frames_per_second) {
  backend().write_video(std::filesystem::absolute(path), checked_frames(frames), frames_per_second);
}

}  // namespace lnrsi::media

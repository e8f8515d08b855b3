#include <algorithm>
#include <deque>

#include "base/frames.hpp"
#include "base/job.hpp"
#include "base/text.hpp"
#include "media/front/frames.hpp"
#include "media/front/pictures.hpp"

namespace lnrsi::media {
namespace {

/// Image files decoded at one time, spread over the job's threads.
constexpr std::size_t kFramesAhead = 8;

/// Also keeps addresses, devices and pipes away from the decoders.
ImageFile plain_file(const std::filesystem::path& path, int at_once) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError(text("cannot read ", path, ": ", error ? error.message() : "not a file"));
  }
  return {path, memory_left() / at_once};
}

Pages finished(StoredPages stored, PictureForm form, double memory) {
  return [stored = std::move(stored), form, memory]() -> std::optional<Picture> {
    std::optional<StoredPage> page = stored();
    if (!page) return {};
    return finish_page(std::move(*page), form, memory);
  };
}

/// The first page sets the size, the channels and the scale of the rest.
class FrameFiles {
 public:
  explicit FrameFiles(std::vector<std::filesystem::path> files) : files_(std::move(files)) {}

  std::optional<Frame> operator()() {
    if (ready_.empty()) read_ahead();
    if (ready_.empty()) return std::nullopt;
    Frame frame = std::move(ready_.front().frame);
    if (frame.shape != style_->shape) {
      throw InputError(text("frames must have one size, but ", files_[next_ - ready_.size()],
                            " is ", describe_size(frame.shape), " and ", files_[0], " is ",
                            describe_size(style_->shape)));
    }
    if (!advance(ready_.front(), files_[next_ - ready_.size()])) ready_.pop_front();
    return frame;
  }

 private:
  struct OpenFile {
    Pages rest;
    Frame frame;
  };

  bool advance(OpenFile& file, const std::filesystem::path& path) {
    std::optional<Picture> page = file.rest();
    if (!page) return false;
    if (page->channels != 1 && page->channels != 3) {
      throw InputError(text(path, " has ", page->channels, " bands, but frames are grey or RGB"));
    }
    if (!style_) style_ = frame_style(*page);
    file.frame = to_frame(std::move(*page), *style_);
    return true;
  }

  void read_ahead() {
    const std::size_t count = std::min(next_ == 0 ? 1 : kFramesAhead, files_.size() - next_);
    ready_.resize(count);
    parallel_for(std::ssize(ready_), [&](Index i) {
      ready_[i].rest = open_image(files_[next_ + i], PictureForm::seen, static_cast<int>(count));
      advance(ready_[i], files_[next_ + i]);
    });
    next_ += count;
  }

  std::vector<std::filesystem::path> files_;
  std::size_t next_ = 0;
  std::deque<OpenFile> ready_;
  std::optional<FrameStyle> style_;
};

}  // namespace

Pages open_image(const std::filesystem::path& path, PictureForm form, int at_once) {
  const Backend& module = backend();
  const ImageFile file = plain_file(path, at_once);
  return finished(module.open_image(file), form, file.memory);
}

Video open_video(const std::filesystem::path& path) {
  const ImageFile file = plain_file(path, 1);
  StoredVideo video = backend().open_video(file, thread_count());
  return {[pages = finished(std::move(video.frames), PictureForm::seen, file.memory),
           style = std::optional<FrameStyle>()]() mutable -> std::optional<Frame> {
            std::optional<Picture> page = pages();
            if (!page) return {};
            if (!style) style = frame_style(*page);
            return to_frame(std::move(*page), *style);
          },
          video.frames_per_second};
}

Video open_frames(const std::vector<std::filesystem::path>& files) {
  return {FrameFiles(files), kDefaultFrameRate};
}

void write_video(const std::filesystem::path& path, const FrameSource& frames,
                 double frames_per_second) {
  backend().write_video(std::filesystem::absolute(path), checked_frames(frames), frames_per_second,
                        thread_count());
}

}  // namespace lnrsi::media

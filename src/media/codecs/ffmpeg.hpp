#pragma once

#include <memory>
#include <new>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include "media/codecs/codecs.hpp"

// What the users of FFmpeg's libraries share.
namespace lnrsi::media::codecs {

struct FfmpegRelease {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
};

template <typename Object>
using Owned = std::unique_ptr<Object, FfmpegRelease>;

template <typename Object>
[[nodiscard]] Owned<Object> owned(Object* made) {
  if (!made) throw std::bad_alloc();
  return Owned<Object>(made);
}

/// While one lives, FFmpeg's messages on this thread are counted instead of printed. Some of its
/// readers tell of a cut in no other way.
class QuietCall {
 public:
  QuietCall();
  ~QuietCall();
  QuietCall(const QuietCall&) = delete;
  QuietCall& operator=(const QuietCall&) = delete;

  int errors = 0;

 private:
  QuietCall* outer_;
};

/// A context that prints nothing from threads of its own either.
[[nodiscard]] Owned<AVCodecContext> quiet_codec(const AVCodec* codec, int threads);

/// Converts frames to another layout of pixels, by their own colour matrix and range.
class PixelConverter {
 public:
  /// The result lasts until the next call.
  const AVFrame& operator()(const AVFrame& frame, AVPixelFormat format);

 private:
  Owned<SwsContext> scaler_;
  Owned<AVFrame> converted_ = owned(av_frame_alloc());
};

[[nodiscard]] StoredPage page_of(const AVFrame& decoded);

/// The frames of a file's main video stream. Refuses a file that is damaged or cut short.
class VideoDecoder {
 public:
  VideoDecoder(const ImageFile& file, int threads);

  /// Null at the end. A frame lasts until the next call.
  const AVFrame* next();
  [[nodiscard]] double rate() const;
  /// How its frames are turned upright, numbered as in EXIF.
  [[nodiscard]] int orientation() const;

 private:
  void send_next_packet();
  [[noreturn]] void refuse() const;

  ImageFile file_;
  std::shared_ptr<AVFormatContext> container_;
  AVStream* stream_ = nullptr;
  Owned<AVCodecContext> codec_;
  Owned<AVPacket> packet_ = owned(av_packet_alloc());
  Owned<AVFrame> frame_ = owned(av_frame_alloc());
  Index frames_ = 0;
  std::int64_t packets_end_ = 0;  ///< In the file.
  bool is_cut_ = false;           ///< Nothing sound has come since the last sign of damage.
};

}  // namespace lnrsi::media::codecs

#include "media/codecs/ffmpeg.hpp"

#include <cstdarg>
#include <utility>

namespace lnrsi::media::codecs {
namespace {

thread_local QuietCall* current_call = nullptr;

/// Added to a message's level, this puts it past the most talkative setting.
constexpr int kUnheard = AV_LOG_MAX_OFFSET;

void route_message(void* context, int level, const char* format, va_list arguments) {
  if (!current_call) return av_log_default_callback(context, level, format, arguments);
  if (level <= AV_LOG_ERROR) ++current_call->errors;
}

}  // namespace

void capture_ffmpeg_log() { av_log_set_callback(route_message); }

QuietCall::QuietCall() : outer_(std::exchange(current_call, this)) {}

QuietCall::~QuietCall() { current_call = outer_; }

Owned<AVCodecContext> quiet_codec(const AVCodec* codec, int threads) {
  constexpr int kMostCodecThreads = 8;  // Each holds frames of its own.
  Owned<AVCodecContext> context = owned(avcodec_alloc_context3(codec));
  context->log_level_offset = kUnheard;
  context->thread_count = std::min(threads, kMostCodecThreads);
  return context;
}

const AVFrame& PixelConverter::operator()(const AVFrame& frame, AVPixelFormat format) {
  const QuietCall quiet;
  if (!scaler_) {
    scaler_.reset(sws_getContext(frame.width, frame.height, AVPixelFormat(frame.format),
                                 frame.width, frame.height, format, SWS_BICUBIC, nullptr, nullptr,
                                 nullptr));
    if (!scaler_) throw InputError("FFmpeg cannot convert the pixels of this file");
    int* from = nullptr;
    int* to = nullptr;
    int from_full = 0;
    int to_full = 0;
    int brightness = 0;
    int contrast = 0;
    int saturation = 0;
    sws_getColorspaceDetails(scaler_.get(), &from, &from_full, &to, &to_full, &brightness,
                             &contrast, &saturation);
    sws_setColorspaceDetails(scaler_.get(), sws_getCoefficients(frame.colorspace),
                             frame.color_range == AVCOL_RANGE_JPEG ? 1 : from_full, to, to_full,
                             brightness, contrast, saturation);
  }
  // An encoder may still hold the last result.
  av_frame_unref(converted_.get());
  converted_->format = format;
  converted_->width = frame.width;
  converted_->height = frame.height;
  if (av_frame_get_buffer(converted_.get(), 0) < 0) throw std::bad_alloc();
  sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, converted_->data,
            converted_->linesize);
  return *converted_;
}

}  // namespace lnrsi::media::codecs

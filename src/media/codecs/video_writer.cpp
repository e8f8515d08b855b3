#include <algorithm>
#include <cctype>
#include <system_error>

#include "base/text.hpp"
#include "media/codecs/ffmpeg.hpp"

namespace lnrsi::media::codecs {
namespace {

/// The codecs to try for a file, best first: not every FFmpeg has H.264.
std::vector<AVCodecID> codecs_for(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".avi") return {AV_CODEC_ID_MJPEG};
  if (extension == ".mp4" || extension == ".mov" || extension == ".mkv") {
    return {AV_CODEC_ID_H264, AV_CODEC_ID_MPEG4};
  }
  throw InputError(
      text("a video's name must end in .mp4, .mov, .mkv or .avi, not '", extension, "'"));
}

/// Passes on the result of a call that writes. FFmpeg's codes for the system's errors are theirs.
int written(int status) {
  constexpr int kLastSystemError = 4096;
  if (status >= 0) return status;
  throw std::system_error(-status < kLastSystemError ? -status : EIO, std::generic_category(),
                          "cannot write the video");
}

class VideoEncoder {
 public:
  VideoEncoder(const std::filesystem::path& path, ImageShape shape, double rate, int threads) {
    const std::vector<AVCodecID> choices = codecs_for(path);
    AVFormatContext* made = nullptr;
    written(avformat_alloc_output_context2(&made, nullptr, nullptr, path.c_str()));
    container_.reset(made, [](AVFormatContext* container) {
      avio_closep(&container->pb);
      avformat_free_context(container);
    });
    const auto opens = [&](AVCodecID id) { return open_codec(id, shape, rate, threads); };
    if (std::ranges::none_of(choices, opens)) written(AVERROR(ENOTSUP));
    stream_ = avformat_new_stream(made, nullptr);
    if (!stream_) throw std::bad_alloc();
    stream_->time_base = codec_->time_base;
    stream_->avg_frame_rate = codec_->framerate;
    written(avcodec_parameters_from_context(stream_->codecpar, codec_.get()));
    written(avio_open(&made->pb, path.c_str(), AVIO_FLAG_WRITE));
    written(avformat_write_header(made, nullptr));
  }

  void add(const Frame& frame) {
    const Owned<AVFrame> padded = owned(av_frame_alloc());
    padded->format = frame.channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24;
    padded->width = codec_->width;
    padded->height = codec_->height;
    written(av_frame_get_buffer(padded.get(), 0));
    const Index length = frame.shape.width * frame.channels;
    for (Index y = 0; y < padded->height; ++y) {
      const std::uint8_t* const from = &frame.pixels[std::min(y, frame.shape.height - 1) * length];
      std::uint8_t* const end =
          std::copy_n(from, length, padded->data[0] + y * padded->linesize[0]);
      if (frame.shape.width % 2 == 1) std::copy_n(end - frame.channels, frame.channels, end);
    }
    const Owned<AVFrame> ready = owned(av_frame_clone(&convert_(*padded, codec_->pix_fmt)));
    ready->pts = frames_++;
    ready->quality = codec_->global_quality;
    encode(ready.get());
  }

  void finish() {
    encode(nullptr);
    written(av_write_trailer(container_.get()));
    written(avio_closep(&container_->pb));
  }

 private:
  bool open_codec(AVCodecID id, ImageShape shape, double rate, int threads) {
    constexpr int kLargestTimeUnit = 65535;
    constexpr int kQuantiser = 3;
    const AVCodec* const encoder = avcodec_find_encoder(id);
    if (!encoder) return false;
    codec_ = quiet_codec(encoder, threads);
    // The codecs need even sides.
    codec_->width = static_cast<int>(shape.width + shape.width % 2);
    codec_->height = static_cast<int>(shape.height + shape.height % 2);
    codec_->pix_fmt = id == AV_CODEC_ID_MJPEG ? AV_PIX_FMT_YUVJ420P : AV_PIX_FMT_YUV420P;
    codec_->colorspace = AVCOL_SPC_BT470BG;  // As they are converted.
    codec_->framerate = av_d2q(rate, kLargestTimeUnit);
    codec_->time_base = av_inv_q(codec_->framerate);
    if (id != AV_CODEC_ID_H264) {  // The others would aim at 200 kbit/s.
      av_opt_set(codec_.get(), "flags", "+qscale", 0);
      codec_->global_quality = kQuantiser * FF_QP2LAMBDA;
    }
    if ((unsigned(container_->oformat->flags) & unsigned{AVFMT_GLOBALHEADER}) != 0) {
      av_opt_set(codec_.get(), "flags", "+global_header", 0);
    }
    return avcodec_open2(codec_.get(), encoder, nullptr) >= 0;
  }

  /// Null drains the encoder.
  void encode(const AVFrame* frame) {
    written(avcodec_send_frame(codec_.get(), frame));
    const Owned<AVPacket> packet = owned(av_packet_alloc());
    for (;;) {
      const int status = avcodec_receive_packet(codec_.get(), packet.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      written(status);
      packet->duration = 1;
      av_packet_rescale_ts(packet.get(), codec_->time_base, stream_->time_base);
      written(av_interleaved_write_frame(container_.get(), packet.get()));
    }
  }

  std::shared_ptr<AVFormatContext> container_;
  AVStream* stream_ = nullptr;
  Owned<AVCodecContext> codec_;
  PixelConverter convert_;
  Index frames_ = 0;
};

}  // namespace

void write_video(const std::filesystem::path& path, const FrameSource& frames, double rate,
                 int threads) {
  const QuietCall quiet;
  std::optional<VideoEncoder> encoder;
  while (const std::optional<Frame> frame = frames()) {
    if (!encoder) encoder.emplace(path, frame->shape, rate, threads);
    encoder->add(*frame);
  }
  if (!encoder) throw InputError("a video needs at least one frame");
  encoder->finish();
}

}  // namespace lnrsi::media::codecs

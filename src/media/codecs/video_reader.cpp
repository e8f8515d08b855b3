#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "media/codecs/ffmpeg.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace lnrsi::media::codecs {
namespace {

/// Containers that do not know their rate report their clock's instead.
constexpr double kHighestFrameRate = 1000;
/// A decoder holds reference frames, and one frame for each of its threads.
constexpr double kVideoBytesPerPixel = 16;

[[noreturn]] void refuse_video(const ImageFile& file) {
  throw InputError(text("cannot decode ", file.path, ": it is cut short, damaged or not a video"));
}

std::shared_ptr<AVFormatContext> open_container(const ImageFile& file) {
  AVFormatContext* opened = avformat_alloc_context();
  if (!opened || av_opt_set(opened, "protocol_whitelist", "file", 0) < 0) throw std::bad_alloc();
  // FFmpeg reads a relative name with a colon in it as a protocol.
  if (avformat_open_input(&opened, std::filesystem::absolute(file.path).c_str(), nullptr, nullptr) <
      0)
    refuse_video(file);
  return {opened, [](AVFormatContext* container) { avformat_close_input(&container); }};
}

const std::int32_t* display_matrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_MAJOR < 61
  const void* const data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#else
  const AVPacketSideData* const side =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const void* const data = side ? side->data : nullptr;
#endif
  return static_cast<const std::int32_t*>(data);
}

/// The readers of these formats take a cut for the end, but their files have a known length.
bool ends_early(const AVFormatContext& container, std::int64_t packets_end) {
  const std::int64_t length = avio_size(container.pb);
  const std::string_view format = container.iformat->name;
  if (format != "mpegts") return format == "yuv4mpegpipe" && length > packets_end;
  std::int64_t unit = 0;
  av_opt_get_int(container.priv_data, "ts_packetsize", 0, &unit);
  return unit > 0 && length % unit != 0;
}

class VideoFile {
 public:
  VideoFile(const ImageFile& file, int threads) : decoder(file, threads), name_(text(file.path)) {}

  std::optional<StoredPage> next() {
    const AVFrame* const decoded = decoder.next();
    if (!decoded) return {};
    const ImageShape shape{decoded->height, decoded->width};
    const std::array form{decoded->format, int{decoded->colorspace}, int{decoded->color_range}};
    if (frames_++ == 0) {
      const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(AVPixelFormat(decoded->format));
      format_ = layout.comp[0].depth <= 8  ? AV_PIX_FMT_RGB24
                : layout.nb_components < 3 ? AV_PIX_FMT_GRAY16
                                           : AV_PIX_FMT_RGB48;
      shape_ = shape;
    }
    if (shape != shape_) {
      throw InputError(text(name_, " changes size at frame ", frames_, ", from ", shape_.width, "x",
                            shape_.height, " to ", shape.width, "x", shape.height,
                            "; cut it there, or scale it to one size"));
    }
    if (std::exchange(form_, form) != form) convert_ = {};
    StoredPage page = page_of(convert_(*decoded, format_));
    page.orientation = decoder.orientation();
    return page;
  }

  VideoDecoder decoder;

 private:
  std::string name_;
  PixelConverter convert_;
  std::array<int, 3> form_ = {};
  AVPixelFormat format_ = AV_PIX_FMT_NONE;
  ImageShape shape_;
  Index frames_ = 0;
};

}  // namespace

VideoDecoder::VideoDecoder(const ImageFile& file, int threads) : file_(file) {
  const QuietCall quiet;
  container_ = open_container(file);
  const auto check_size = [&](const AVCodecParameters& stream) {
    if (stream.width > 0)
      check_image_size(file, {stream.height, stream.width}, kVideoBytesPerPixel);
  };
  const std::span listed(container_->streams, container_->nb_streams);
  for (const AVStream* stream : listed) check_size(*stream->codecpar);
  if (avformat_find_stream_info(container_.get(), nullptr) < 0) refuse_video(file);
  const AVCodec* decoder = nullptr;
  const int index = av_find_best_stream(container_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, &decoder, 0);
  // FFmpeg would play a text file as a scrolling terminal.
  if (index < 0 || decoder->id == AV_CODEC_ID_ANSI) refuse_video(file);
  stream_ = container_->streams[index];
  check_size(*stream_->codecpar);
  codec_ = quiet_codec(decoder, threads);
  if (avcodec_parameters_to_context(codec_.get(), stream_->codecpar) < 0 ||
      avcodec_open2(codec_.get(), decoder, nullptr) < 0) {
    refuse_video(file);
  }
}

void VideoDecoder::refuse() const {
  throw InputError(text(file_.path, " is cut short or damaged: only ", frames_,
                        " frames could be decoded; copy or encode it again"));
}

void VideoDecoder::send_next_packet() {
  for (;;) {
    const QuietCall reading;
    av_packet_unref(packet_.get());
    const int status = av_read_frame(container_.get(), packet_.get());
    if (status < 0) {
      is_cut_ |= status != AVERROR_EOF || reading.errors > 0;
      is_cut_ |= ends_early(*container_, packets_end_);
      avcodec_send_packet(codec_.get(), nullptr);
      return;
    }
    is_cut_ = (unsigned(packet_->flags) & unsigned{AV_PKT_FLAG_CORRUPT}) != 0;
    packets_end_ = avio_tell(container_->pb);
    if (packet_->stream_index != stream_->index || packet_->size == 0) continue;
    // A recording may start between key frames, where nothing can be decoded yet.
    if (avcodec_send_packet(codec_.get(), packet_.get()) < 0 && frames_ > 0) refuse();
    return;
  }
}

const AVFrame* VideoDecoder::next() {
  const QuietCall quiet;
  for (;;) {
    const int status = avcodec_receive_frame(codec_.get(), frame_.get());
    if (status == AVERROR(EAGAIN)) {
      send_next_packet();
    } else if (status == AVERROR_EOF && frames_ > 0 && !is_cut_) {
      return nullptr;
    } else if (status < 0 || (frame_->decode_error_flags != 0 && frames_ > 0)) {
      refuse();
    } else {
      ++frames_;
      return frame_.get();
    }
  }
}

double VideoDecoder::rate() const {
  const AVRational mean = stream_->avg_frame_rate;
  const double stated = av_q2d(mean.num > 0 ? mean : stream_->r_frame_rate);
  return stated > 0 && stated <= kHighestFrameRate ? stated : kDefaultFrameRate;
}

int VideoDecoder::orientation() const {
  // The matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
  const std::int32_t* const m = display_matrix(*stream_);
  if (!m) return 1;
  if (std::abs(double(m[0])) >= std::abs(double(m[1]))) {
    return m[4] >= 0 ? (m[0] >= 0 ? 1 : 2) : (m[0] >= 0 ? 4 : 3);
  }
  return m[1] >= 0 ? (m[3] >= 0 ? 5 : 6) : (m[3] >= 0 ? 8 : 7);
}

StoredVideo open_video(const ImageFile& video, int threads) {
  const auto file = std::make_shared<VideoFile>(video, threads);
  return {[file] { return file->next(); }, file->decoder.rate()};
}

}  // namespace lnrsi::media::codecs

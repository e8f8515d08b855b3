#include <algorithm>
#include <array>
#include <cstring>

#include "media/codecs/ffmpeg.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
}

namespace lnrsi::media::codecs {
namespace {

AVCodecID image_codec(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\x89PNG")) return AV_CODEC_ID_PNG;
  if (bytes.starts_with("BM")) return AV_CODEC_ID_BMP;
  if (bytes.starts_with("P7")) return AV_CODEC_ID_PAM;
  if (bytes.starts_with('P')) return AV_CODEC_ID_PPM;
  const bool is_jpeg2000 = bytes.starts_with("\0\0\0\fjP"sv) || bytes.starts_with("\xFF\x4F");
  return is_jpeg2000 ? AV_CODEC_ID_JPEG2000 : AV_CODEC_ID_NONE;
}

/// Each component, stretched to the whole range of Sample.
template <typename Sample>
void copy_components(const AVFrame& frame, const AVPixFmtDescriptor& layout, Picture& picture) {
  const Index width = frame.width;
  const int channels = picture.channels;
  const std::uint32_t white = std::numeric_limits<Sample>::max();
  picture.white = white;
  auto& samples = picture.samples.emplace<std::vector<Sample>>(frame.height * width * channels);
  constexpr std::array kInOrder{AV_PIX_FMT_GRAY8, AV_PIX_FMT_PAL8,   AV_PIX_FMT_RGB24,
                                AV_PIX_FMT_RGBA,  AV_PIX_FMT_GRAY16, AV_PIX_FMT_RGB48};
  const bool is_ready = std::ranges::count(kInOrder, frame.format) > 0;
  std::vector<std::uint16_t> line(width);
  for (int y = 0; y < frame.height; ++y) {
    Sample* const row = &samples[y * width * channels];
    if (is_ready) {
      std::memcpy(row, frame.data[0] + Index{y} * frame.linesize[0],
                  width * channels * sizeof(Sample));
      continue;
    }
    for (int c = 0; c < channels; ++c) {
      av_read_image_line(line.data(), const_cast<const std::uint8_t**>(frame.data), frame.linesize,
                         &layout, 0, y, c, frame.width, 0);
      const std::uint32_t top = (1U << unsigned(layout.comp[c].depth)) - 1;
      for (Index x = 0; x < width; ++x) {
        row[x * channels + c] = top == white ? line[x] : line[x] * white / top;
      }
    }
  }
}

}  // namespace

StoredPage page_of(const AVFrame& decoded) {
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(AVPixelFormat(decoded.format));
  const bool is_yuv = layout->nb_components >= 3 && (layout->flags & AV_PIX_FMT_FLAG_RGB) == 0;
  PixelConverter convert;
  const AVFrame& frame = is_yuv ? convert(decoded, AV_PIX_FMT_RGB24) : decoded;
  layout = av_pix_fmt_desc_get(AVPixelFormat(frame.format));
  StoredPage page{{{frame.height, frame.width}, layout->nb_components}};
  layout->comp[0].depth > 8 ? copy_components<std::uint16_t>(frame, *layout, page.picture)
                            : copy_components<std::uint8_t>(frame, *layout, page.picture);
  page.picture.has_alpha = layout->nb_components % 2 == 0;
  page.is_negative = frame.format == AV_PIX_FMT_MONOWHITE;
  for (Index i = 0; frame.format == AV_PIX_FMT_PAL8 && i < AVPALETTE_COUNT; ++i) {
    std::uint32_t argb = 0;
    std::memcpy(&argb, frame.data[1] + i * sizeof(argb), sizeof(argb));
    page.palette.push_back({std::uint8_t(argb >> 16U), std::uint8_t(argb >> 8U), std::uint8_t(argb),
                            std::uint8_t(argb >> 24U)});
  }
  return page;
}

StoredPage decode_with_ffmpeg(const ImageFile& file, std::string_view bytes) {
  const QuietCall quiet;
  const AVCodec* const decoder = avcodec_find_decoder(image_codec(bytes));
  if (!decoder || bytes.size() > std::numeric_limits<int>::max() / 2) refuse_image(file);
  // The decoder would take a cut BMP for one whose rows are not padded.
  if (decoder->id == AV_CODEC_ID_BMP && (bytes.size() < 6 || AV_RL32(&bytes[2]) > bytes.size())) {
    refuse_image(file);
  }
  const Owned<AVCodecContext> codec = quiet_codec(decoder, 1);
  codec->err_recognition = AV_EF_CRCCHECK + AV_EF_EXPLODE;
  // The size is known when the decoder asks for room. No exception may pass through it.
  struct Room {
    const ImageFile& file;
    std::exception_ptr refusal;
  } room{file};
  codec->opaque = &room;
  codec->get_buffer2 = [](AVCodecContext* context, AVFrame* frame, int flags) {
    Room& own = *static_cast<Room*>(context->opaque);
    const int bits = av_get_padded_bits_per_pixel(av_pix_fmt_desc_get(context->pix_fmt));
    const int working = context->codec_id == AV_CODEC_ID_JPEG2000 ? 3 : 1;
    try {
      check_image_size(own.file, {context->height, context->width},
                       working * std::max(1, bits / 8));
    } catch (...) {
      own.refusal = std::current_exception();
      return AVERROR(ENOMEM);
    }
    return avcodec_default_get_buffer2(context, frame, flags);
  };
  const Owned<AVPacket> packet = owned(av_packet_alloc());
  const Owned<AVFrame> frame = owned(av_frame_alloc());
  if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) throw std::bad_alloc();
  std::ranges::copy(bytes, packet->data);
  const bool is_decoded = avcodec_open2(codec.get(), decoder, nullptr) >= 0 &&
                          avcodec_send_packet(codec.get(), packet.get()) >= 0 &&
                          avcodec_receive_frame(codec.get(), frame.get()) >= 0;
  if (room.refusal) std::rethrow_exception(room.refusal);
  if (!is_decoded) refuse_image(file, "it is cut short, damaged, too large or not an image");
  // Without bit fields, the fourth byte of a BMP's pixel is padding.
  constexpr std::size_t kBmpCompression = 30;
  if (decoder->id == AV_CODEC_ID_BMP && frame->format == AV_PIX_FMT_BGRA &&
      bytes.size() > kBmpCompression && bytes[kBmpCompression] == 0) {
    frame->format = AV_PIX_FMT_BGR0;
  }
  return page_of(*frame);
}

StoredPages open_animated_png(const ImageFile& file) {
  return [decoder = std::make_shared<VideoDecoder>(file, 1)]() -> std::optional<StoredPage> {
    const AVFrame* const frame = decoder->next();
    return frame ? std::optional(page_of(*frame)) : std::nullopt;
  };
}

}  // namespace lnrsi::media::codecs

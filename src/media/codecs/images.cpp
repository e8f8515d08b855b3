#include <fstream>
#include <memory>
#include <utility>

#include <webp/demux.h>

#include "base/text.hpp"
#include "media/codecs/codecs.hpp"

namespace lnrsi::media::codecs {
namespace {

using namespace std::string_view_literals;

StoredPages one_page(StoredPage page) {
  return [page = std::move(page), is_left = true]() mutable -> std::optional<StoredPage> {
    if (!std::exchange(is_left, false)) return {};
    return std::move(page);
  };
}

/// The contents of a PNG file's first chunk of this type.
std::optional<std::string_view> png_chunk(std::string_view bytes, std::string_view type) {
  constexpr std::size_t kSignature = 8;
  constexpr std::size_t kFraming = 12;  // Its length and its type, and a checksum after it.
  if (!bytes.starts_with("\x89PNG")) return {};
  for (std::size_t at = kSignature; at + kFraming <= bytes.size();) {
    std::size_t length = 0;
    for (const unsigned char digit : bytes.substr(at, 4)) length = length * 256 + digit;
    if (bytes.substr(at + 4, 4) == type) return bytes.substr(at + 8, length);
    at += kFraming + length;
  }
  return {};
}

std::string webp_exif(const WebPDemuxer* demuxer) {
  WebPChunkIterator found;
  if (!WebPDemuxGetChunk(demuxer, "EXIF", 1, &found)) return {};
  std::string exif(found.chunk.bytes, found.chunk.bytes + found.chunk.size);
  WebPDemuxReleaseChunkIterator(&found);
  return exif;
}

}  // namespace

void refuse_image(const ImageFile& file, std::string_view cause) {
  throw InputError(text("cannot decode ", file.path, ": ",
                        cause.empty() ? "it is cut short, damaged or not an image" : cause));
}

void check_image_size(const ImageFile& file, ImageShape shape, double bytes_per_pixel) {
  constexpr double kMostPixels = 1U << 30U;
  constexpr double kCopies = 2;  // As it was decoded, and as it is shown.
  const double pixels = static_cast<double>(shape.height) * static_cast<double>(shape.width);
  if (pixels <= 0) refuse_image(file);
  if (pixels <= kMostPixels && kCopies * pixels * bytes_per_pixel <= file.memory) return;
  throw InputError(text(file.path, " has ", shape.height, "x", shape.width,
                        " pixels, which is too many for ",
                        pixels > kMostPixels ? "the limit of 2^30" : "the memory limit"));
}

StoredPages open_webp(const ImageFile& file, std::string bytes) {
  constexpr int kChannels = 4;
  const auto held = std::make_shared<std::string>(std::move(bytes));
  const WebPData data{reinterpret_cast<const std::uint8_t*>(held->data()), held->size()};
  WebPBitstreamFeatures size;
  if (WebPGetFeatures(data.bytes, data.size, &size) != VP8_STATUS_OK) refuse_image(file);
  const ImageShape shape{size.height, size.width};
  check_image_size(file, shape, 2 * kChannels);  // The decoder has two canvases.
  const std::shared_ptr<WebPAnimDecoder> decoder(WebPAnimDecoderNew(&data, nullptr),
                                                 WebPAnimDecoderDelete);
  if (!decoder) refuse_image(file);
  return [file, held, decoder, shape]() -> std::optional<StoredPage> {
    if (!WebPAnimDecoderHasMoreFrames(decoder.get())) return {};
    std::uint8_t* canvas = nullptr;
    int time = 0;
    if (!WebPAnimDecoderGetNext(decoder.get(), &canvas, &time)) refuse_image(file);
    return StoredPage{
        {shape, kChannels, std::vector(canvas, canvas + shape.height * shape.width * kChannels),
         255, true},
        webp_exif(WebPAnimDecoderGetDemuxer(decoder.get()))};
  };
}

StoredPages open_image(const ImageFile& file) {
  std::ifstream stream(file.path, std::ios::binary);
  if (!stream) throw InputError(text("cannot read ", file.path, ": check its permissions"));
  std::string bytes(2, '\0');
  stream.read(bytes.data(), std::ssize(bytes));
  if (bytes == "II" || bytes == "MM") return open_tiff(file);

  const std::uintmax_t length = std::filesystem::file_size(file.path);
  const ImageFile rest{file.path, file.memory - 2 * static_cast<double>(length)};
  if (rest.memory < 0) throw InputError(text(file.path, " is too large for the memory limit"));
  bytes.resize(length);
  if (!stream.seekg(0).read(bytes.data(), std::ssize(bytes))) refuse_image(file);
  if (bytes.starts_with("RIFF")) return open_webp(rest, std::move(bytes));
  if (bytes.starts_with("\xFF\xD8"sv)) return one_page(decode_jpeg(rest, bytes));
  if (png_chunk(bytes, "acTL")) return open_animated_png(rest);
  StoredPage page = decode_with_ffmpeg(rest, bytes);
  page.exif = png_chunk(bytes, "eXIf").value_or("");
  return one_page(std::move(page));
}

}  // namespace lnrsi::media::codecs

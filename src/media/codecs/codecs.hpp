#pragma once

#include <string_view>

#include "media/backend.hpp"

// Image and video files, through each format's own library. None of them may print.
namespace lnrsi::media::codecs {

StoredPages open_image(const ImageFile& file);
StoredVideo open_video(const ImageFile& video, int threads);
void write_video(const std::filesystem::path& path, const FrameSource& frames, double rate,
                 int threads);

/// Keeps FFmpeg's messages about our files off standard error. Others' messages still reach it.
void capture_ffmpeg_log();

// The formats behind open_image. Those that take the file's bytes keep them.
StoredPages open_tiff(const ImageFile& file);
StoredPages open_webp(const ImageFile& file, std::string bytes);
StoredPages open_animated_png(const ImageFile& file);
StoredPage decode_jpeg(const ImageFile& file, std::string_view bytes);
/// PNG, BMP, PNM or JPEG 2000.
StoredPage decode_with_ffmpeg(const ImageFile& file, std::string_view bytes);

[[noreturn]] void refuse_image(const ImageFile& file, std::string_view cause = "");
/// A small file can unpack to gigabytes, so its stated size is checked first.
void check_image_size(const ImageFile& file, ImageShape shape, double bytes_per_pixel);

}  // namespace lnrsi::media::codecs

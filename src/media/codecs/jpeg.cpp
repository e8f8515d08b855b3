#include <csetjmp>
#include <cstdio>

#include <jerror.h>
#include <jpeglib.h>

#include "media/codecs/codecs.hpp"

namespace lnrsi::media::codecs {
namespace {

/// libjpeg leaves a failed call by a jump, so each step runs where it passes no destructor.
class JpegDecoder {
 public:
  explicit JpegDecoder(const ImageFile& file) : file_(file) {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.error_exit = leave;
    // After these warnings it would make up the rest of the picture.
    errors_.emit_message = [](j_common_ptr common, int /*level*/) {
      const int code = common->err->msg_code;
      if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE) {
        leave(common);
      }
    };
    run([&] { jpeg_create_decompress(&state); });
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&state); }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  void run(const std::function<void()>& step) {
    if (setjmp(exit_) != 0) refuse_image(file_);
    step();
  }

  jpeg_decompress_struct state = {};

 private:
  [[noreturn]] static void leave(j_common_ptr common) {
    std::longjmp(static_cast<JpegDecoder*>(common->client_data)->exit_, 1);
  }

  const ImageFile& file_;
  jpeg_error_mgr errors_ = {};
  std::jmp_buf exit_ = {};
};

/// JPEG stores each ink inverted, so that 255 is none of it.
void inks_to_colours(std::vector<std::uint8_t>& samples) {
  const std::size_t pixels = samples.size() / 4;
  for (std::size_t i = 0; i < pixels; ++i) {
    const int light = samples[4 * i + 3];
    for (int c = 0; c < 3; ++c) samples[3 * i + c] = (samples[4 * i + c] * light + 127) / 255;
  }
  samples.resize(3 * pixels);
}

}  // namespace

StoredPage decode_jpeg(const ImageFile& file, std::string_view bytes) {
  constexpr int kExifMarker = JPEG_APP0 + 1;
  constexpr unsigned kLongestMarker = 0xFFFF;
  JpegDecoder decoder(file);
  jpeg_decompress_struct& state = decoder.state;
  decoder.run([&] {
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&state, kExifMarker, kLongestMarker);
    jpeg_read_header(&state, TRUE);
  });
  const ImageShape shape{state.image_height, state.image_width};
  const int channels = state.num_components;
  // A progressive file is held whole as 16-bit coefficients too.
  check_image_size(file, shape, channels * (state.progressive_mode ? 1.5 : 1));
  std::vector<std::uint8_t> samples(shape.height * shape.width * channels);
  decoder.run([&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < state.output_height) {
      JSAMPROW row = &samples[state.output_scanline * shape.width * channels];
      jpeg_read_scanlines(&state, &row, 1);
    }
  });
  if (channels == 4) inks_to_colours(samples);
  StoredPage page{{shape, std::min(channels, 3), std::move(samples), 255}};
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker; marker = marker->next) {
    const std::string_view saved(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (saved.starts_with("Exif")) page.exif = saved;
  }
  return page;
}

}  // namespace lnrsi::media::codecs

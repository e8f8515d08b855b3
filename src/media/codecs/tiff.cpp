#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>

#include <tiffio.h>

#include "base/text.hpp"
#include "media/codecs/codecs.hpp"

namespace lnrsi::media::codecs {
namespace {

template <typename Value>
Value tiff_field(TIFF* tiff, std::uint32_t tag, Value absent = {}) {
  TIFFGetField(tiff, tag, &absent);
  return absent;
}

/// The text of a tag that libtiff may not know, and then gives with its length.
std::string_view tiff_text(TIFF* tiff, std::uint32_t tag) {
  const TIFFField* const field = TIFFFindField(tiff, tag, TIFF_ASCII);
  const char* value = nullptr;
  std::uint32_t length = 0;
  if (!field) return {};
  TIFFFieldPassCount(field) ? TIFFGetField(tiff, tag, &length, &value)
                            : TIFFGetField(tiff, tag, &value);
  if (!value) return {};
  return {value, TIFFFieldPassCount(field) ? strnlen(value, length) : std::strlen(value)};
}

/// The number at the start of some text, if any.
std::optional<double> leading_number(std::string_view words) {
  double value = 0;
  const auto found = std::from_chars(words.data(), words.data() + words.size(), value);
  return found.ec == std::errc() ? std::optional(value) : std::nullopt;
}

/// Stands for unsigned samples that do not fill whole bytes, or fill three.
struct PackedBits {};

template <typename Stored>
auto tiff_sample(const std::uint8_t* row, Index place, int bits) {
  if constexpr (std::is_same_v<Stored, PackedBits>) {
    std::uint32_t value = 0;
    for (Index bit = place * bits; bit < (place + 1) * bits; ++bit) {
      value = 2 * value + (unsigned{row[bit / 8]} >> unsigned(7 - bit % 8)) % 2;
    }
    return value;
  } else {
    Stored value;
    std::memcpy(static_cast<void*>(&value), row + place * sizeof(Stored), sizeof(Stored));
    return value;
  }
}

class TiffFile {
 public:
  explicit TiffFile(const ImageFile& file) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    const auto handle = [](TIFF*, void* errors, const char*, const char*, va_list) {
      if (errors) ++*static_cast<int*>(errors);
      return 1;
    };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), handle, &errors_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), handle, nullptr);
    tiff_.reset(TIFFOpenExt(file.path.c_str(), "rm", options.get()));
    if (!tiff_) refuse_image(file_);
    if (hides_images()) {
      refuse_image(file_, "only the first of its images is a page; save it as a BigTIFF of pages");
    }
  }

  std::optional<StoredPage> next() {
    TIFF* const tiff = tiff_.get();
    constexpr std::uint32_t kSidePage = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
    do {
      if (!has_page_ && TIFFLastDirectory(tiff)) return {};
      if (!std::exchange(has_page_, false) && !TIFFReadDirectory(tiff)) refuse_image(file_);
    } while (pages_ > 0 && (tiff_field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & kSidePage) != 0);
    ++pages_;
    errors_ = 0;
    StoredPage page = read_page();
    if (errors_ > 0) refuse_image(file_);
    page.orientation = short_field(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    page.picture.no_data = leading_number(tiff_text(tiff, TIFFTAG_GDAL_NODATA));
    return page;
  }

 private:
  /// A volume is one page, and past 4 GB ImageJ and tifffile may list only the first of a stack.
  [[nodiscard]] bool hides_images() const {
    const std::string_view description = tiff_text(tiff_.get(), TIFFTAG_IMAGEDESCRIPTION);
    constexpr std::string_view kCount = "\nimages=";
    const std::size_t at = description.find(kCount);
    const bool counts_more = description.starts_with("ImageJ") && at != std::string_view::npos &&
                             leading_number(description.substr(at + kCount.size())) > 1;
    return long_field(TIFFTAG_IMAGEDEPTH) > 1 || (counts_more && TIFFLastDirectory(tiff_.get())) ||
           description.find("\"truncated\": true") != std::string_view::npos;
  }

  [[nodiscard]] int short_field(std::uint32_t tag, std::uint16_t absent) const {
    return tiff_field(tiff_.get(), tag, absent);
  }
  [[nodiscard]] Index long_field(std::uint32_t tag, std::uint32_t absent = 0) const {
    return tiff_field(tiff_.get(), tag, absent);
  }

  StoredPage read_page() {
    TIFF* const tiff = tiff_.get();
    const int compression = short_field(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured(compression)) {
      refuse_image(file_, text("libtiff cannot undo its compression, number ", compression));
    }
    StoredPage page{{{long_field(TIFFTAG_IMAGELENGTH), long_field(TIFFTAG_IMAGEWIDTH)},
                     short_field(TIFFTAG_SAMPLESPERPIXEL, 1)}};
    Picture& picture = page.picture;
    const int meaning = short_field(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (meaning > PHOTOMETRIC_PALETTE) return read_as_colours(picture.shape);

    const int bits = short_field(TIFFTAG_BITSPERSAMPLE, 1);
    read_samples(picture, short_field(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), bits);
    std::uint16_t extras = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    const int extra = extras == 1 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
    picture.has_alpha = extra != EXTRASAMPLE_UNSPECIFIED && picture.channels > 1;
    page.is_premultiplied = extra == EXTRASAMPLE_ASSOCALPHA;
    page.is_negative = meaning == PHOTOMETRIC_MINISWHITE;
    std::array<const std::uint16_t*, 3> map = {};
    if (meaning == PHOTOMETRIC_PALETTE && picture.channels == 1 && bits <= 8 && picture.white > 0 &&
        TIFFGetField(tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2])) {
      for (int i = 0; i <= picture.white; ++i) {
        page.palette.push_back({std::uint8_t(map[0][i] / 256), std::uint8_t(map[1][i] / 256),
                                std::uint8_t(map[2][i] / 256), 255});
      }
    }
    return page;
  }

  /// libtiff converts inks, YCbCr and Lab.
  StoredPage read_as_colours(ImageShape shape) {
    check_image_size(file_, shape, 2 * sizeof(std::uint32_t));
    std::vector<std::uint32_t> packed(shape.height * shape.width);
    const int as_stored = short_field(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    if (!TIFFReadRGBAImageOriented(tiff_.get(), shape.width, shape.height, packed.data(), as_stored,
                                   1)) {
      refuse_image(file_, "it is cut short or damaged, or libtiff cannot make its colours RGB");
    }
    std::vector<std::uint8_t> samples;
    samples.reserve(3 * packed.size());
    for (const std::uint32_t pixel : packed) {
      for (const auto value : {TIFFGetR(pixel), TIFFGetG(pixel), TIFFGetB(pixel)}) {
        samples.push_back(value);
      }
    }
    return {{shape, 3, std::move(samples), 255}};
  }

  void read_samples(Picture& picture, int format, int bits) {
    if (format == SAMPLEFORMAT_IEEEFP) {
      if (bits == 16) return read_blocks<Eigen::half, float>(picture, bits);
      if (bits == 32) return read_blocks<float, float>(picture, bits);
      if (bits == 64) return read_blocks<double, double>(picture, bits);
    } else if (format == SAMPLEFORMAT_INT) {
      if (bits == 8) return read_blocks<std::int8_t, float>(picture, bits);
      if (bits == 16) return read_blocks<std::int16_t, float>(picture, bits);
      if (bits == 32) return read_blocks<std::int32_t, double>(picture, bits);
      if (bits == 64) return read_blocks<std::int64_t, double>(picture, bits);
    } else if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
      picture.white = std::ldexp(1, bits) - 1;
      if (bits == 8) return read_blocks<std::uint8_t, std::uint8_t>(picture, bits);
      if (bits == 16) return read_blocks<std::uint16_t, std::uint16_t>(picture, bits);
      if (bits == 32) return read_blocks<std::uint32_t, double>(picture, bits);
      if (bits == 64) return read_blocks<std::uint64_t, double>(picture, bits);
      if (bits < 8) return read_blocks<PackedBits, std::uint8_t>(picture, bits);
      if (bits < 16) return read_blocks<PackedBits, std::uint16_t>(picture, bits);
    }
    refuse_image(file_, text("it holds complex numbers, or samples of ", bits, " bits"));
  }

  /// A strip is a tile as wide as the image. A block holds all of its pixels' channels, or one.
  template <typename Stored, typename Sample>
  void read_blocks(Picture& picture, int bits) {
    TIFF* const tiff = tiff_.get();
    const auto [height, width] = picture.shape;
    const Index channels = picture.channels;
    const bool is_tiled = TIFFIsTiled(tiff) != 0;
    const Index across = is_tiled ? long_field(TIFFTAG_TILEWIDTH) : width;
    const Index down = is_tiled ? long_field(TIFFTAG_TILELENGTH)
                                : std::min(height, long_field(TIFFTAG_ROWSPERSTRIP, height));
    const bool is_planar = short_field(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    const Index together = is_planar ? 1 : channels;
    check_image_size(file_, picture.shape, double(channels * sizeof(Sample)));
    check_image_size(file_, {down, across}, 1.5 * double(together * sizeof(Sample)));
    const Index row_bytes = (across * together * bits + 7) / 8;
    std::vector<std::uint8_t> block(down * row_bytes);
    auto& samples = picture.samples.emplace<std::vector<Sample>>(height * width * channels);
    for (Index top = 0; top < height; top += down) {
      const Index rows = std::min(down, height - top);
      for (Index left = 0; left < width; left += across) {
        const Index count = std::min(across, width - left) * together;
        for (Index plane = 0; plane < channels; plane += together) {
          const tmsize_t read =
              is_tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane),
                                             block.data(), std::ssize(block))
                       : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                              block.data(), std::ssize(block));
          if (read < rows * row_bytes) refuse_image(file_);
          for (Index row = 0; row < rows; ++row) {
            const std::uint8_t* const in = &block[row * row_bytes];
            Sample* const out = &samples[((top + row) * width + left) * channels + plane];
            for (Index i = 0, step = channels / together; i < count; ++i) {
              out[i * step] = static_cast<Sample>(tiff_sample<Stored>(in, i, bits));
            }
          }
        }
      }
    }
  }

  ImageFile file_;
  int errors_ = 0;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
  bool has_page_ = true;  ///< The current directory has not been read yet.
  Index pages_ = 0;
};

}  // namespace

StoredPages open_tiff(const ImageFile& file) {
  return [tiff = std::make_shared<TiffFile>(file)] { return tiff->next(); };
}

}  // namespace lnrsi::media::codecs

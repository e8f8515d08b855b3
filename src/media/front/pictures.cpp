#include "media/front/pictures.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "media/front/orientation.hpp"

namespace lnrsi::media {
namespace {

void apply_palette(Picture& picture, const std::vector<std::array<std::uint8_t, 4>>& palette) {
  auto& samples = std::get<std::vector<std::uint8_t>>(picture.samples);
  std::vector<std::uint8_t> colours(4 * samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    std::ranges::copy(palette[samples[i]], &colours[4 * i]);
  }
  samples = std::move(colours);
  picture.channels = 4;
  picture.white = 255;
  picture.has_alpha = true;
}

template <typename Sample>
void keep_channels(std::vector<Sample>& samples, Picture& picture, int kept) {
  const std::size_t pixels = samples.size() / picture.channels;
  for (std::size_t i = 0; i < pixels; ++i) {
    for (int c = 0; c < kept; ++c) samples[i * kept + c] = samples[i * picture.channels + c];
  }
  samples.resize(pixels * kept);
  samples.shrink_to_fit();
  picture.channels = kept;
}

/// Lays a picture with transparency on white paper, or on black if what it shows is light.
template <typename Sample>
void flatten_alpha(std::vector<Sample>& samples, Picture& picture, bool is_premultiplied) {
  const double white = picture.white > 0 ? picture.white : 1;
  const int colours = picture.channels - 1;
  bool is_opaque = true;
  double lead_of_light = 0;
  for (std::size_t at = 0; at < samples.size(); at += picture.channels) {
    const double alpha = samples[at + colours];
    is_opaque &= alpha == white;
    const double middle = (is_premultiplied ? alpha : white) / 2;
    for (int c = 0; alpha > 0 && c < colours; ++c) lead_of_light += samples[at + c] - middle;
  }
  const double paper = lead_of_light > 0 ? 0 : white;
  for (std::size_t at = 0; !is_opaque && at < samples.size(); at += picture.channels) {
    const double alpha = samples[at + colours] / white;
    for (int c = 0; c < colours; ++c) {
      const double seen = samples[at + c] * (is_premultiplied ? 1 : alpha) + paper * (1 - alpha);
      samples[at + c] = picture.white > 0 ? std::min(white, std::round(seen)) : seen;
    }
  }
  keep_channels(samples, picture, colours);
  picture.has_alpha = false;
}

template <typename Sample>
bool is_grey(const std::vector<Sample>& colours) {
  for (std::size_t at = 0; at < colours.size(); at += 3) {
    if (colours[at] != colours[at + 1] || colours[at] != colours[at + 2]) return false;
  }
  return true;
}

}  // namespace

Picture finish_page(StoredPage page, PictureForm form, double memory) {
  Picture& picture = page.picture;
  if (form != PictureForm::numbers && !page.palette.empty()) {
    constexpr double kBytesPerPixel = 8;
    if (kBytesPerPixel * double(picture.shape.height * picture.shape.width) > memory) {
      throw InputError(text("the colours of an image of ", picture.shape.height, "x",
                            picture.shape.width, " are too many for the memory limit"));
    }
    apply_palette(picture, page.palette);
    form = PictureForm::seen;
  }
  const auto finish = [&]<typename Sample>(std::vector<Sample>& samples) {
    if (page.is_negative && picture.white > 0) {
      for (std::size_t at = 0; at < samples.size(); at += picture.channels) {
        samples[at] = picture.white - samples[at];
      }
    }
    if (form == PictureForm::seen && picture.has_alpha) {
      flatten_alpha(samples, picture, page.is_premultiplied);
    }
    turn_upright(samples, picture.shape, picture.channels,
                 page.exif.empty() ? page.orientation : exif_orientation(page.exif));
  };
  std::visit(finish, picture.samples);
  if (!page.palette.empty()) drop_equal_channels(picture);
  return std::move(picture);
}

void drop_equal_channels(Picture& picture) {
  const auto drop = [&](auto& samples) {
    if (is_grey(samples)) keep_channels(samples, picture, 1);
  };
  if (picture.channels == 3) std::visit(drop, picture.samples);
}

}  // namespace lnrsi::media

#include "media/front/frames.hpp"

#include <cmath>
#include <limits>

namespace lnrsi::media {
namespace {

/// Later frames of a deep image sequence may be this much brighter than the first.
constexpr double kBrightnessHeadroom = 2;
constexpr Index kValuesPerStuckOne = 1000;
constexpr double kFull8Bits = std::numeric_limits<std::uint8_t>::max();
constexpr double kFull16Bits = std::numeric_limits<std::uint16_t>::max();

/// Cameras often fill only 10 or 12 of a file's 16 bits, and a few of their pixels may be stuck.
double white_level(const Picture& picture, double full) {
  std::vector<float> values = std::visit(
      [](const auto& samples) { return std::vector<float>(samples.begin(), samples.end()); },
      picture.samples);
  std::erase_if(values, [](float value) { return !(value > 0) || std::isinf(value); });
  if (values.empty()) return full;
  const auto bright = values.end() - 1 - std::ssize(values) / kValuesPerStuckOne;
  std::ranges::nth_element(values, bright);
  const double white = kBrightnessHeadroom * *bright;
  return *bright <= full ? std::min(white, full) : white;
}

template <typename Level>
void fill_levels(const Picture& picture, int channels, double gain, std::vector<Level>& levels) {
  static constexpr float kTop = std::numeric_limits<Level>::max();
  levels.resize(picture.shape.height * picture.shape.width * channels);
  copy_channels(picture, channels, levels.data(), [gain = float(gain)](float value) {
    const float level = value * gain + 0.5F;
    return static_cast<Level>(level > 0 ? std::min(level, kTop) : 0);  // NaN is black.
  });
}

}  // namespace

FrameStyle frame_style(const Picture& first) {
  const double full = first.white > 0 ? first.white : 1;
  const bool is_deep = !std::holds_alternative<std::vector<std::uint8_t>>(first.samples);
  return {first.shape, first.channels, full, is_deep ? white_level(first, full) : full, is_deep};
}

Frame to_frame(Picture picture, const FrameStyle& style) {
  Frame frame{picture.shape, style.channels, {}};
  const double to_first = style.full / (picture.white > 0 ? picture.white : 1);
  const double gain = to_first * kFull8Bits / style.white;
  if (style.is_deep) {
    const double deep_gain = style.full == kFull16Bits ? 1 : kFull16Bits / style.white;
    fill_levels(picture, style.channels, to_first * deep_gain, frame.deep_pixels);
  }
  auto* const bytes = std::get_if<std::vector<std::uint8_t>>(&picture.samples);
  if (bytes && gain == 1 && picture.channels == style.channels) {
    frame.pixels = std::move(*bytes);
  } else {
    fill_levels(picture, style.channels, gain, frame.pixels);
  }
  return frame;
}

}  // namespace lnrsi::media

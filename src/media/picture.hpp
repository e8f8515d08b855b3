#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "base/brightness.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::media {

/// One page of an image file at its own depth: row by row, each pixel's channels side by side.
struct Picture {
  ImageShape shape;
  int channels = 1;  ///< Grey; red, green, blue; or any number of bands.
  std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<float>,
               std::vector<double>>
      samples;
  double white = 0;        ///< The largest value of an unsigned type. 0 for the other types.
  bool has_alpha = false;  ///< The last channel is opacity.
  std::optional<double> no_data;
};

/// Gives an image file's pages in order, then no value.
using Pages = std::function<std::optional<Picture>()>;

enum class PictureForm {
  seen,     ///< Transparent parts are blank paper.
  bands,    ///< Opacity stays a channel.
  numbers,  ///< And a palette's indices stay indices.
};

/// Makes a picture grey if its three channels are equal.
void drop_equal_channels(Picture& picture);

/// Copies samples as `Out`, each passed through `convert`. Grey is repeated as red, green and blue,
/// or those are weighed into a brightness, if `wanted` is not their own number of channels.
template <typename Out, typename Convert>
void copy_channels(const Picture& picture, int wanted, Out* out, const Convert& convert) {
  const Index pixels = picture.shape.height * picture.shape.width;
  const auto copy = [&](const auto& samples) {
    const auto* const in = samples.data();
    if (wanted == picture.channels) {
      for (Index i = 0; i < pixels * wanted; ++i) out[i] = convert(in[i]);
    } else if (wanted == 3) {
      for (Index i = 0; i < pixels; ++i) std::fill_n(out + 3 * i, 3, convert(in[i]));
    } else {
      for (Index i = 0; i < pixels; ++i) out[i] = convert(brightness(in + 3 * i));
    }
  };
  std::visit(copy, picture.samples);
}

}  // namespace lnrsi::media

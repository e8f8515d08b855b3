#include <algorithm>

#include "base/text.hpp"
#include "io/writers.hpp"
#include "media/media.hpp"

namespace lnrsi {
namespace io {

std::array<std::uint8_t, 3> label_colour(int label) {
  // Okabe and Ito's colours come first, since most colour-blind people can tell them apart.
  constexpr std::array<std::uint32_t, 20> kFirstColours{
      0x56B4E8, 0xE69F00, 0x009E72, 0xF0E442, 0x0072B2, 0xD55E00, 0xCC79A6,
      0xF2F2F2, 0x7A3C9C, 0x9ADE6C, 0x8C5630, 0xFFB4A8, 0x8C8C8C, 0xB0103C,
      0x2EE6DC, 0x607010, 0xC4B0F6, 0x283C8C, 0xFF3CC8, 0xC8B882};
  // The later ones have an odd blue, and those an even one. An odd step visits each 23-bit number.
  constexpr std::uint32_t kStep = 0x4F1BBD;
  const std::uint32_t rgb = label < 0                           ? 0
                            : label < std::ssize(kFirstColours) ? kFirstColours[label]
                                                                : 2 * (label * kStep) + 1;
  return {std::uint8_t(rgb >> 16U), std::uint8_t(rgb >> 8U), std::uint8_t(rgb)};
}

std::string label_map_png(const Labels& labels, ImageShape grid) {
  if (grid.height < 1 || double(grid.height) * double(grid.width) != double(labels.size())) {
    throw InputError(
        text("there are ", labels.size(), " labels for a map of ", grid.height, "x", grid.width));
  }
  Frame map{grid, 3, std::vector<std::uint8_t>(3 * labels.size())};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::ranges::copy(label_colour(labels[i]), &map.pixels[3 * i]);
  }
  return media::encode_png(map);
}

}  // namespace io

void save_label_map(const Labels& labels, ImageShape grid, const Path& path) {
  io::OutputFile file(path);
  file.write(io::label_map_png(labels, grid));
  file.commit();
}

}  // namespace lnrsi

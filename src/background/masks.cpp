#include "background/masks.hpp"

#include <algorithm>

#include "base/vectorised.hpp"

namespace lnrsi {
namespace {

constexpr Index kSidePerMaskRadius = 120;
/// The largest square whose pixels a byte can count.
constexpr Index kLargestMaskRadius = 7;

/// Sets each pixel to whether at least `needed` of the square around it are set. The frame's edge
/// is repeated outwards. `columns` has room for a row and both margins.
LNRSI_VECTORISED void vote_in_squares(const std::uint8_t* mask, ImageShape shape, Index radius,
                                      std::uint8_t needed, std::uint8_t* columns,
                                      std::uint8_t* out) {
  const Index width = shape.width;
  std::uint8_t* const inner = columns + radius;
  for (Index y = 0; y < shape.height; ++y, out += width) {
    std::fill_n(inner, width, 0);
    for (Index row = y - radius; row <= y + radius; ++row) {
      const std::uint8_t* const in = mask + std::clamp<Index>(row, 0, shape.height - 1) * width;
#pragma omp simd
      for (Index x = 0; x < width; ++x) inner[x] += in[x] & 1U;
    }
    std::fill_n(columns, radius, inner[0]);
    std::fill_n(inner + width, radius, inner[width - 1]);
    std::fill_n(out, width, 0);
    for (Index shift = 0; shift <= 2 * radius; ++shift) {
#pragma omp simd
      for (Index x = 0; x < width; ++x) out[x] += columns[x + shift];
    }
#pragma omp simd
    for (Index x = 0; x < width; ++x) out[x] = out[x] >= needed ? 255 : 0;
  }
}

/// Floods the background from the frame's edge, a run of pixels at a time. The rest is foreground.
void fill_holes(Frame& mask) {
  const Index height = mask.shape.height;
  const Index width = mask.shape.width;
  struct Run {
    Index y, first, last;
  };
  std::vector<std::uint8_t> filled(mask.pixels.size(), 255);
  std::vector<Run> pending{{0, 0, width}, {height - 1, 0, width}};
  for (Index y = 0; y < height; ++y)
    pending.insert(pending.end(), {{y, 0, 1}, {y, width - 1, width}});
  while (!pending.empty()) {
    auto [y, x, last] = pending.back();
    pending.pop_back();
    std::uint8_t* const row = &mask.pixels[y * width];
    for (x = find_level(row, x, last, 0); x < last;
         x = find_level(row, std::min(x, last), last, 0)) {
      Index first = x;
      while (first > 0 && row[first - 1] == 0) --first;
      x = find_level(row, x, width, 255);
      std::fill(row + first, row + x, 255);  // Visited.
      std::fill_n(&filled[y * width + first], x - first, 0);
      if (y > 0) pending.push_back({y - 1, first, x});
      if (y + 1 < height) pending.push_back({y + 1, first, x});
    }
  }
  mask.pixels = std::move(filled);
}

}  // namespace

void clean_mask(Frame& mask) {
  const Index radius = std::clamp<Index>(
      std::min(mask.shape.height, mask.shape.width) / kSidePerMaskRadius, 1, kLargestMaskRadius);
  const Index area = (2 * radius + 1) * (2 * radius + 1);
  std::vector<std::uint8_t> columns(mask.shape.width + 2 * radius);
  std::vector<std::uint8_t> voted(mask.pixels.size());
  for (const Index needed : {area / 2 + 1, Index{1}, area}) {  // Median, dilation, erosion.
    vote_in_squares(mask.pixels.data(), mask.shape, radius, static_cast<std::uint8_t>(needed),
                    columns.data(), voted.data());
    mask.pixels.swap(voted);
  }
  fill_holes(mask);
}

}  // namespace lnrsi

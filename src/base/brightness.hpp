#pragma once

namespace lnrsi {

/// Of a pixel's red, green and blue, weighed as in ITU-R BT.601.
template <typename Sample>
[[nodiscard]] double brightness(const Sample* colour) {
  return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2];
}

}  // namespace lnrsi

#pragma once

#include <map>
#include <vector>

#include <Eigen/Geometry>

#include "motion/video/view.hpp"

namespace lnrsi {

/// Some moving cells of one frame.
struct Patch {
  float cells = 0;
  Eigen::AlignedBox2f bounds;
  Place velocity = Place::Zero();  ///< The mean.
  Colour colour = Colour::Zero();  ///< The mean.

  void add(const Patch& other);
  /// The side of a square with the same area.
  [[nodiscard]] float side() const;
};

/// Moving cells that stay together through a window.
struct Body {
  std::map<Index, Patch> patches;  ///< By the frame's index in the video.
  std::vector<Index> nodes;        ///< Its cells, as the window's graph numbers them.
  int number = 0;                  ///< The one that its cells had in the settled views, if any.
};

/// Cuts the moving cells of a window into bodies. The views before `first` are settled: cells that
/// have one number there stay together, and those with different numbers stay apart.
[[nodiscard]] std::vector<Body> find_bodies(const Window& window, const Graph& links, Index first);

}  // namespace lnrsi

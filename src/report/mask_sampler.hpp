#pragma once

#include <map>
#include <vector>

#include "lnrsi/masks.hpp"

namespace lnrsi::report {

/// Keeps what a report shows of a video's masks, without knowing its length.
class MaskSampler {
 public:
  struct Sightings {
    Index first = 0;
    Index last = 0;
    double largest_share = 0;
  };

  /// Takes every frame, in order, with its mask drawn over it.
  void add(const MaskedFrame& frame, const Frame& overlay);

  /// Small copies of a few evenly spaced overlays, by frame.
  [[nodiscard]] const std::map<Index, Frame>& overlays() const { return overlays_; }
  [[nodiscard]] const std::map<int, Sightings>& objects() const { return objects_; }
  /// The share of each frame that moves.
  [[nodiscard]] const std::vector<double>& shares() const { return shares_; }

 private:
  std::map<Index, Frame> overlays_;
  std::map<int, Sightings> objects_;
  std::vector<double> shares_;
  Index stride_ = 1;
};

}  // namespace lnrsi::report

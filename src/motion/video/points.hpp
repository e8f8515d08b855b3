#pragma once

#include <vector>

#include "lnrsi/masks.hpp"
#include "motion/video/view.hpp"

namespace lnrsi {

/// Points that ride on the flow. Each ends where the flow is unsure or it leaves its object, and
/// new ones keep the picture evenly covered.
class PointFollower {
 public:
  explicit PointFollower(int wanted) : wanted_(wanted) {}

  /// Takes each view in turn, with its mask and the view after it in the shot, if any.
  [[nodiscard]] std::vector<TrackedPoint> follow(const View& view, const Frame& mask,
                                                 const View* next);

 private:
  struct Rider {
    int track = 0;
    int object = 0;
    Place place;
  };

  void seed(const View& view, const Frame& mask, const View& next);

  int wanted_;
  int started_ = 0;
  std::vector<Rider> riders_;
};

}  // namespace lnrsi

#pragma once

#include <vector>

#include "lnrsi/background.hpp"

namespace lnrsi::report {

/// Keeps small copies of a few evenly spaced frames of a video whose length is not known yet.
class FrameSampler {
 public:
  /// Takes every frame, in order.
  void add(const Separation& frame);

  [[nodiscard]] const std::vector<Separation>& kept() const { return kept_; }
  /// The share of each frame that is foreground.
  [[nodiscard]] const std::vector<double>& shares() const { return shares_; }

 private:
  std::vector<Separation> kept_;
  std::vector<double> shares_;
  Index stride_ = 1;
};

}  // namespace lnrsi::report

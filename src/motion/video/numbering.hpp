#pragma once

#include <map>
#include <optional>

#include "motion/video/bodies.hpp"

namespace lnrsi {

/// Gives the bodies of each window the numbers that their objects had before, or new ones.
class Numbering {
 public:
  /// With k, numbers stay below it and each shot uses the same.
  explicit Numbering(std::optional<int> k) : k_(k) {}

  /// Returns the label of the new shot's background.
  int start_shot();
  /// Sets `objects` from the view at `first` on. The views from `end` on will come again, so an
  /// object that enters there gets no number yet.
  void number(const Window& window, std::vector<Body> bodies, Index first, Index end);

  [[nodiscard]] Index objects() const { return objects_; }
  /// Whether there were more objects than a mask has numbers.
  [[nodiscard]] bool has_reused_numbers() const { return issued_ > kMostNumbers; }

 private:
  static constexpr int kMostNumbers = 255;

  /// An object as it was last seen at about its full size.
  struct Trace {
    Index frame = 0;
    Patch patch;
    Index last_frame = 0;  ///< In which any of it was seen.
  };

  [[nodiscard]] int number_for(const Body& body);
  [[nodiscard]] int fresh_number();
  void remember(const Body& body);

  std::optional<int> k_;
  std::map<int, Trace> traces_;  ///< Of this shot's objects, by number.
  Index shots_ = 0;
  Index issued_ = 0;
  Index objects_ = 0;
  int background_ = 0;
};

}  // namespace lnrsi

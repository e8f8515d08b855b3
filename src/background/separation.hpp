#pragma once

#include "background/scene.hpp"
#include "background/smoothing.hpp"
#include "lnrsi/background.hpp"

namespace lnrsi {

/// Takes frames apart one after another, in storage that it keeps.
class FrameSeparator {
 public:
  [[nodiscard]] static double bytes(ImageShape shape);

  /// Reuses the storage of `parts`, and returns the foreground's area. Without `smooth`, each
  /// pixel's own evidence decides.
  Index separate(const Window& window, const Scene& scene, Index time, bool smooth,
                 Separation& parts);

 private:
  LabelField field_;
  FieldSolver solver_;
};

}  // namespace lnrsi

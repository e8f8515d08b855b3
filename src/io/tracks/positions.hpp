#pragma once

#include <string>
#include <vector>

#include "io/arrays/array.hpp"

namespace lnrsi::io {

/// One track in one frame, as a list gives it.
struct Position {
  int track = 0;
  int frame = 0;
  double x = 0;
  double y = 0;
  Index line = 0;
};

/// The n x 2F array of tracks with these names: NaN where unseen, or with `keep_sparse` no entry if
/// that saves much. Refuses two positions of a track in one frame.
[[nodiscard]] Array tabulate(std::vector<Position> positions, const std::vector<std::string>& names,
                             Index frames, bool keep_sparse);

}  // namespace lnrsi::io

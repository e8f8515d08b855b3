#pragma once

#include <string>
#include <vector>

#include "lnrsi/io.hpp"
#include "media/media.hpp"

namespace lnrsi::io {

/// Whether a path is a video or a folder of frames, rather than a file of numbers.
[[nodiscard]] bool is_footage(const Path& path);

/// Opens a video, or a folder of frames with a note of the other files in it.
[[nodiscard]] media::Video open_footage(const Path& path, std::vector<std::string>& notes);

}  // namespace lnrsi::io

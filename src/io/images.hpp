#pragma once

#include <string>
#include <vector>

#include "io/input.hpp"

namespace lnrsi::io {

[[nodiscard]] bool is_folder(const Path& path);
/// By the extension, in any case.
[[nodiscard]] bool is_image_name(const Path& path);
[[nodiscard]] bool is_video_name(const Path& path);
/// An image file or a folder.
[[nodiscard]] bool holds_images(const Path& path);

enum class Subfolders { included, passed_over };

/// The images in a folder in natural order, with a note of any other files. Hidden files are
/// passed over. Refuses a folder without images.
[[nodiscard]] std::vector<Path> list_images(const Path& folder, Subfolders subfolders,
                                            std::vector<std::string>& notes);

/// The frames of videos, and the pages of image files and of those in folders and subfolders, as
/// n x H x W, or as n x H x W x C if any has colour or several bands.
[[nodiscard]] Input read_images(const std::vector<Path>& paths, const ImageRequest& request);

}  // namespace lnrsi::io

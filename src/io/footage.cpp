#include "io/footage.hpp"

#include "io/images.hpp"

namespace lnrsi::io {

bool is_footage(const Path& path) {
  return is_folder(path) || is_video_name(path) || is_image_name(path);
}

media::Video open_footage(const Path& path, std::vector<std::string>& notes) {
  if (is_image_name(path)) return media::open_frames({path});
  if (!is_folder(path)) return media::open_video(path);
  return media::open_frames(
      naming_file(path, [&] { return list_images(path, Subfolders::passed_over, notes); }));
}

}  // namespace lnrsi::io

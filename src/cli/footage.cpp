#include "cli/footage.hpp"

#include "io/images.hpp"

namespace lnrsi::cli {

bool is_footage(const Path& path) {
  return io::is_folder(path) || io::is_video_name(path) || io::is_image_name(path);
}

media::Video open_footage(const Path& path, std::vector<std::string>& notes) {
  if (io::is_image_name(path)) return media::open_frames({path});
  if (!io::is_folder(path)) return media::open_video(path);
  return media::open_frames(io::naming_file(
      path, [&] { return io::list_images(path, io::Subfolders::passed_over, notes); }));
}

}  // namespace lnrsi::cli

#pragma once

#include <filesystem>
#include <vector>

#include "cli/outputs.hpp"
#include "lnrsi/frame.hpp"

// Pictures whose names the command chooses, not the user. Each is signed with a checksum of its
// name and contents, so that a later run replaces ours and never one that was added or edited.
namespace lnrsi::cli {

/// A folder of 00000000.png and so on, which replaces that of an earlier run as a whole.
class FrameFolder {
 public:
  /// Refuses a folder that holds anything but our own pictures.
  FrameFolder(Outputs& outputs, const Path& folder);

  void add(const Frame& frame);
  /// Call it after the last frame, and before the outputs are committed.
  void finish();

 private:
  void refuse_others_files();
  void write_waiting();

  Path folder_;
  Path staged_;
  std::filesystem::file_time_type
      checked_;  ///< When the folder had last changed, as it was checked.
  std::vector<Frame> waiting_;
  Index written_ = 0;
};

/// One picture, which is read when the outputs are committed. Refuses to replace another's file.
void add_picture(Outputs& outputs, const Path& path, const Frame& picture);

/// Removes an earlier run's pictures, and their folder if they were all that it held.
void remove_our_pictures(const Path& folder);

}  // namespace lnrsi::cli

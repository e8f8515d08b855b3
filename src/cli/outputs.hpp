#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cli/signals.hpp"
#include "io/bytes/output_file.hpp"
#include "lnrsi/io.hpp"

namespace lnrsi::cli {

/// Everything that a command writes. Outputs are added before the work, so that a bad path is
/// refused at once, and none replaces an earlier file until all have been written.
class Outputs {
 public:
  using Writer = std::function<void(io::OutputFile&)>;

  /// No output may replace one of the inputs, or a file that the options read labels from.
  explicit Outputs(const std::vector<Path>& inputs, const ReadOptions& reading = {});
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// A folder that is made if need be, so that files may be added within it.
  void add_folder(const Path& folder);
  /// `writer` runs in commit(). An empty path adds nothing.
  void add(const Path& path, Writer writer);
  /// A matrix, as .npy or as comma-separated text by the extension. `shape` is for .npy.
  void add_matrix(const Path& path, std::function<Points()> matrix,
                  std::function<std::vector<Index>()> shape = {});
  /// The summary, as JSON.
  void add_summary(const Path& path, const RunRecord& run);

  /// Refuses a path that cannot be written, is an input, or is already an output.
  void claim(const Path& path, bool is_folder = false);
  /// A temporary name, for a claimed file or folder that the caller makes. commit() moves it.
  [[nodiscard]] Path stage(const Path& path);

  void commit();

 private:
  void make_folders();

  std::optional<DelayedExit> delay_;  // First, so that it outlasts the temporary files.
  std::vector<Path> inputs_;
  std::set<Path> claimed_;
  std::vector<Path> folders_;
  std::vector<Path> made_folders_;
  std::vector<std::pair<Path, Writer>> files_;
  std::vector<Index> matrices_;  ///< Places in files_.
  std::vector<std::pair<Path, Writer>> streams_;
  std::map<Path, Path> staged_;  ///< The temporary name of each target.
};

}  // namespace lnrsi::cli

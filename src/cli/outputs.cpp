#include "cli/outputs.hpp"

#include <algorithm>
#include <cstdio>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "io/bytes/temporary.hpp"
#include "io/bytes/words.hpp"
#include "io/images.hpp"
#include "io/labels.hpp"
#include "io/writers.hpp"

namespace lnrsi::cli {
namespace {

namespace fs = std::filesystem;

/// One spelling for each place, whether or not it exists yet.
Path resolved(const Path& path) {
  std::error_code failure;
  const Path full = fs::weakly_canonical(fs::absolute(path), failure);
  if (failure) throw InputError(text("cannot use ", path.string(), ": ", failure.message()));
  return full.has_filename() ? full : full.parent_path();
}

bool lies_within(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Permissions do not tell everything, so this makes a file in the folder and removes it.
void probe_folder(const Path& folder, const Path& output) {
  try {
    const DelayedExit delay;
    const io::OutputFile probe(io::temporary_beside(folder / "probe"));
  } catch (const std::system_error& error) {
    throw InputError(text("cannot write ", output.string(), ": ", error.code().message()));
  }
}

/// Gives a staged file the mode of the one that it replaces, and makes sure that it is on the disk.
void settle(const Path& temporary, const Path& target) {
  if (!fs::exists(target)) return;
  const int file = open(temporary.c_str(), O_RDONLY | O_CLOEXEC);
  const int failure = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  if (failure != 0 && failure != EINVAL) {
    throw std::system_error(failure, std::generic_category(), "cannot write " + target.string());
  }
  fs::permissions(temporary, fs::status(target).permissions());
}

/// A folder cannot be renamed over a full one, so the two change places. Where the file system
/// cannot do that at once, the earlier one steps aside, under a name that no later run sweeps up.
void move_into_place(const Path& temporary, const Path& target) {
  if (!fs::is_directory(target)) return fs::rename(temporary, target);
  Path earlier = temporary;
  if (renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) != 0) {
    earlier = text(target.string(), ".earlier", temporary.filename().string());
    fs::rename(target, earlier);
    fs::rename(temporary, target);
  }
  fs::remove_all(earlier);
}

}  // namespace

Outputs::Outputs(const std::vector<Path>& inputs, const ReadOptions& reading) {
  std::vector<Path> sources = inputs;
  for (const std::string& truth : reading.truth) sources.push_back(io::label_file(truth));
  for (const std::string& known : reading.known) sources.push_back(io::label_file(known));
  for (const Path& source : sources) {
    std::error_code absent;
    const Path place = fs::canonical(source == "-" ? "/dev/stdin" : source, absent);
    if (!absent) inputs_.push_back(place);
  }
}

Outputs::~Outputs() {
  std::error_code ignored;
  for (const auto& [target, temporary] : staged_) fs::remove_all(temporary, ignored);
  for (const Path& folder : made_folders_) rmdir(folder.c_str());  // Only if it is empty.
}

void Outputs::add_folder(const Path& folder) {
  Path existing = resolved(folder);
  for (; !fs::exists(existing); existing = existing.parent_path()) folders_.push_back(existing);
  probe_folder(existing, folder);
}

void Outputs::claim(const Path& path, bool is_folder) {
  const Path place = resolved(path);
  const auto is_replaced = [&](const Path& input) {
    if (is_folder) return lies_within(input, place);
    const bool is_image = io::is_image_name(place) && fs::exists(place);
    return input == place || (is_image && lies_within(place, input));
  };
  const auto refuse = [&](std::string_view cause) {
    throw InputError(text("cannot write ", path.string(), ": ", cause));
  };
  if (std::ranges::any_of(inputs_, is_replaced)) refuse("it is an input; choose another path");
  if (!claimed_.insert(place).second) refuse("two outputs have that path");
  if (!is_folder && (fs::is_directory(place) || !path.has_filename())) refuse("it is a folder");
  if (is_folder && fs::exists(place) && !fs::is_directory(place)) refuse("it is not a folder");
  if (fs::exists(place) && access(place.c_str(), W_OK) != 0) refuse("it is read-only");
  if (std::ranges::count(folders_, place.parent_path()) == 0)
    probe_folder(place.parent_path(), path);
}

void Outputs::add(const Path& path, Writer writer) {
  if (path.empty()) return;
  const bool is_stream = io::is_stream(path);
  if (!is_stream) claim(path);
  (is_stream ? streams_ : files_).emplace_back(path, std::move(writer));
}

void Outputs::add_matrix(const Path& path, std::function<Points()> matrix,
                         std::function<std::vector<Index>()> shape) {
  const std::string extension = io::lower_case(path.extension().string());
  if (extension != ".npy" && extension != ".csv" && extension != ".txt" && !extension.empty()) {
    throw InputError(text("cannot write ", path.string(), ": name a .npy or a .csv file"));
  }
  if (!path.empty() && !io::is_stream(path)) matrices_.push_back(std::ssize(files_));
  add(path,
      [extension, matrix = std::move(matrix), shape = std::move(shape)](io::OutputFile& file) {
        if (extension != ".npy") return io::write_csv(file, matrix());
        io::write_npy(file, matrix(), shape ? shape() : io::Shape());
      });
}

void Outputs::add_summary(const Path& path, const RunRecord& run) {
  add(path, [&run](io::OutputFile& file) { file.write(summary_json(run)); });
}

void Outputs::make_folders() {
  if (!delay_) delay_.emplace();
  made_folders_ = folders_;
  for (const Path& folder : folders_) fs::create_directories(folder);
}

Path Outputs::stage(const Path& path) {
  make_folders();
  const Path target = resolved(path);
  return staged_[target] = io::temporary_beside(target);
}

void Outputs::commit() {
  make_folders();
  std::vector<std::optional<io::OutputFile>> written(files_.size());
  const auto write = [&](Index i) {
    files_[i].second(written[i].emplace(files_[i].first));
    written[i]->close();
  };
  // A matrix is large and its writer uses one thread, so those are written side by side.
  parallel_for(std::ssize(matrices_), [&](Index i) { write(matrices_[i]); });
  for (Index i = 0; i < std::ssize(files_); ++i) {
    if (!written[i]) write(i);
  }
  for (const auto& [target, temporary] : staged_) settle(temporary, target);
  for (auto& file : written) file->commit();
  for (const auto& [target, temporary] : staged_) move_into_place(temporary, target);
  staged_.clear();
  made_folders_.clear();
  delay_.reset();
  // Last, so that a reader who closes the pipe early still gets the files.
  clear_progress();
  for (const auto& [path, writer] : streams_) {
    io::OutputFile stream(path);
    writer(stream);
    stream.commit();
  }
}

}  // namespace lnrsi::cli

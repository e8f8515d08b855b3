#include "io/bytes/output_file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/job.hpp"
#include "io/bytes/temporary.hpp"

namespace lnrsi::io {
namespace {

constexpr std::size_t kBytesPerWrite = 1U << 20U;

/// The standard stream that `path` names, as /dev/stdout does, or -1.
int standard_descriptor(const std::filesystem::path& path) {
  if (path == "-") return STDOUT_FILENO;
  struct stat named = {};
  if (stat(path.c_str(), &named) != 0) return -1;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open = {};
    if (fstat(descriptor, &open) == 0 && open.st_dev == named.st_dev &&
        open.st_ino == named.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

}  // namespace

bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  return standard_descriptor(path) >= 0 || std::filesystem::is_other(path, ignored);
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  if (is_stream(path_)) {
    const int standard = standard_descriptor(path_);
    descriptor_ = standard >= 0 ? dup(standard) : open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  target_ = std::filesystem::weakly_canonical(path_);
  struct stat earlier = {};
  replaces_ = stat(target_.c_str(), &earlier) == 0;
  if (replaces_ && access(target_.c_str(), W_OK) != 0) fail();
  temporary_ = temporary_beside(target_);
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();
  if (replaces_) fchmod(descriptor_, earlier.st_mode & 0777U);  // A private file stays private.
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          "cannot write " + (path_ == "-" ? "standard output" : path_.string()));
}

void OutputFile::send(std::string_view bytes) {
  while (!bytes.empty()) {
    check_interrupt();
    const ssize_t count =
        ::write(descriptor_, bytes.data(), std::min(bytes.size(), kBytesPerWrite));
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OutputFile::flush() {
  send(pending_);
  pending_.clear();
}

void OutputFile::write(std::string_view bytes) {
  if (pending_.size() + bytes.size() > kBytesPerWrite) flush();
  if (bytes.size() > kBytesPerWrite) {
    send(bytes);
  } else {
    pending_ += bytes;
  }
}

void OutputFile::close() {
  if (descriptor_ < 0) return;
  flush();
  pending_.shrink_to_fit();
  // Without this, a power cut could lose both the earlier file and the new one.
  if (replaces_ && fsync(descriptor_) != 0 && errno != EINVAL) fail();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFile::commit() {
  close();
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

}  // namespace lnrsi::io

#include "io/bytes/source.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/job.hpp"
#include "base/machine.hpp"
#include "base/pages.hpp"
#include "base/text.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::io {
namespace {

/// Small enough for zlib's 32-bit counts and for a prompt answer to an interrupt.
constexpr std::size_t kBytesPerRead = 1U << 22U;
constexpr unsigned kGzipBuffer = 1U << 16U;

[[noreturn]] void refuse_unreadable() {
  throw InputError("cannot be read: " + std::generic_category().message(errno));
}

std::size_t read_gzip(gzFile file, char* buffer, std::size_t size) {
  const int count = gzread(file, buffer, static_cast<unsigned>(size));
  int status = Z_OK;
  gzerror(file, &status);
  if (status == Z_ERRNO) refuse_unreadable();
  if (status == Z_BUF_ERROR) throw InputError("the gzip data is cut short; copy the file again");
  if (count < 0) throw InputError("the gzip data is damaged; copy the file again");
  return static_cast<std::size_t>(count);
}

std::size_t last_line_end(std::string_view bytes) {
  const std::size_t feed = bytes.rfind('\n');
  return feed != std::string_view::npos ? feed : bytes.rfind('\r');
}

}  // namespace

Source Source::file(const std::filesystem::path& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse_unreadable();
  struct stat status = {};
  const bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  gzFile opened = gzdopen(descriptor, "rb");
  if (!opened) {
    close(descriptor);
    throw std::bad_alloc();
  }
  const std::shared_ptr<gzFile_s> file(opened, gzclose);
  gzbuffer(opened, kGzipBuffer);
  const bool plain = gzdirect(opened) == 1;
  Source source([file](char* buffer, std::size_t n) { return read_gzip(file.get(), buffer, n); },
                regular ? static_cast<double>(status.st_size) * (plain ? 1 : kMostExpansion)
                        : std::numeric_limits<double>::infinity());
  source.plain_file_ = regular && plain && path != "-";
  return source;
}

Source Source::stored(const std::filesystem::path& path, double place) {
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary | std::ios::ate);
  if (!*file) refuse_unreadable();
  const auto length = static_cast<double>(file->tellg());
  file->seekg(static_cast<std::streamoff>(place));
  return {[file](char* buffer, std::size_t size) {
            if (file->read(buffer, static_cast<std::streamsize>(size)).bad()) refuse_unreadable();
            return static_cast<std::size_t>(file->gcount());
          },
          length - place};
}

Source Source::memory(std::string_view bytes) {
  return {[bytes](char* buffer, std::size_t size) mutable {
            const std::size_t count = bytes.copy(buffer, size);
            bytes.remove_prefix(count);
            return count;
          },
          static_cast<double>(bytes.size())};
}

std::string_view Source::peek(std::size_t size) {
  if (const std::size_t held = peeked_.size(); held < size) {
    peeked_.resize(size);
    peeked_.resize(held + reader_(peeked_.data() + held, size - held));
  }
  return std::string_view(peeked_).substr(0, size);
}

void Source::require(double bytes) const {
  if (bytes <= most_bytes_) return;
  throw InputError(text("the file is cut short or damaged: its header promises ",
                        describe_bytes(bytes), ", which is more than it holds"));
}

std::size_t Source::read_some(char* buffer, std::size_t size) {
  std::size_t done = peeked_.copy(buffer, size);
  peeked_.erase(0, done);
  while (done < size) {
    check_interrupt();
    const std::size_t count = reader_(buffer + done, std::min(size - done, kBytesPerRead));
    if (count == 0) break;
    done += count;
  }
  return done;
}

void Source::read(char* buffer, std::size_t size) {
  if (read_some(buffer, size) < size) {
    throw InputError("the file is cut short: it holds less than its header promises");
  }
}

void Source::skip(std::size_t size) {
  std::string block(std::min(size, kBytesPerRead), '\0');
  for (; size > 0; size -= block.size()) {
    block.resize(std::min(size, block.size()));
    read(block.data(), block.size());
  }
}

std::string Source::rest() {
  std::string bytes;
  std::size_t line_start = 0;
  // One byte more than a plain file holds finds its end without growing.
  std::size_t room = plain_file_ ? static_cast<std::size_t>(most_bytes_) + 1 : kGzipBuffer;
  for (;; room *= 2) {
    require_memory(static_cast<double>(plain_file_ ? room : bytes.size()), "reading its text");
    bytes.reserve(room);
    advise_huge_pages(bytes.data(), room);
    while (bytes.size() < room) {
      const std::size_t held = bytes.size();
      const std::size_t wanted = std::min(room - held, kBytesPerRead);
      bytes.resize(held + wanted);
      bytes.resize(held + read_some(bytes.data() + held, wanted));
      const std::size_t line_end = last_line_end(std::string_view(bytes).substr(held));
      if (line_end != std::string_view::npos) line_start = held + line_end;
      if (bytes.size() - line_start > kLongestLine) {
        throw InputError(text("a line is longer than the limit of ",
                              describe_bytes(double{kLongestLine}), "; use .npy"));
      }
      if (bytes.size() < held + wanted) return bytes;
    }
  }
}

void Source::expect_end() {
  if (!peek(1).empty()) {
    throw InputError("more data follows the array; save one array to a file, or use .npz");
  }
}

}  // namespace lnrsi::io

#include "io/bytes/temporary.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <mutex>
#include <random>
#include <set>

#include <unistd.h>

#include "base/text.hpp"

// A temporary is named .lnrsi-PROCESS-RANDOM@MACHINE.EXTENSION.
namespace lnrsi::io {
namespace {

constexpr std::string_view kTemporaryStart = ".lnrsi-";

/// Stands for the machine and the container, within which a process's number means one process.
const std::string& machine_mark() {
  static const std::string mark = [] {
    std::array<char, 256> host = {};
    gethostname(host.data(), host.size() - 1);
    std::error_code ignored;
    const auto container = std::filesystem::read_symlink("/proc/self/ns/pid", ignored);
    return text('@', std::hex, std::hash<std::string>()(host.data() + container.string()));
  }();
  return mark;
}

/// Of another machine's process nothing is known, except that it would have written by now.
bool is_abandoned(const std::filesystem::path& path) {
  constexpr auto kLongestSilence = std::chrono::hours(24);
  const std::string name = path.stem().string();
  if (!name.starts_with(kTemporaryStart)) return false;
  const char* const end = name.data() + name.size();
  pid_t process = 0;
  std::uint64_t random = 0;
  const auto first = std::from_chars(name.data() + kTemporaryStart.size(), end, process);
  if (process <= 0 || *first.ptr != '-') return false;
  const auto second = std::from_chars(first.ptr + 1, end, random);
  const std::string_view machine(second.ptr, end);
  if (second.ec != std::errc()) return false;
  if (machine.empty() || machine == machine_mark()) return kill(process, 0) != 0 && errno == ESRCH;
  std::error_code failure;
  const auto written = std::filesystem::last_write_time(path, failure);
  return machine.starts_with('@') && !failure &&
         std::filesystem::file_time_type::clock::now() - written > kLongestSilence;
}

void sweep_once(const std::filesystem::path& folder) {
  static std::mutex mutex;
  static std::set<std::filesystem::path> swept;
  if (const std::scoped_lock lock(mutex); !swept.insert(folder).second) return;
  std::error_code failure;
  std::filesystem::directory_iterator entry(folder / ".", failure);
  for (; !failure && entry != end(entry); entry.increment(failure)) {
    std::error_code ignored;
    if (is_abandoned(entry->path())) std::filesystem::remove_all(entry->path(), ignored);
  }
}

}  // namespace

std::filesystem::path temporary_beside(const std::filesystem::path& target) {
  thread_local std::mt19937_64 names(std::random_device{}());
  sweep_once(target.parent_path());
  return target.parent_path() /
         text(kTemporaryStart, getpid(), '-', names(), machine_mark(), target.extension().string());
}

}  // namespace lnrsi::io

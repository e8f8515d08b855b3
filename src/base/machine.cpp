#include "base/machine.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <limits>
#include <vector>

#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.hpp"

namespace lnrsi {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// The folders of this process's control groups and of their parents, whose limits all apply.
std::vector<std::filesystem::path> control_groups() {
  std::vector<std::filesystem::path> folders;
  std::ifstream listing("/proc/self/cgroup");
  for (std::string line; std::getline(listing, line);) {  // Each is "id:controllers:/path".
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    auto folder = std::filesystem::path("/sys/fs/cgroup") / line.substr(first, second - first);
    folders.push_back(folder);
    for (const auto& part : std::filesystem::path(line.substr(second + 1)).relative_path()) {
      folders.push_back(folder /= part);
    }
  }
  return folders;
}

/// The number at a position in a control-group file. No file, "max" and -1 all mean no limit.
double read_limit(const std::filesystem::path& path, int position = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int i = 0; i <= position; ++i) file >> value;
  return file && value > 0 ? value : kUnlimited;
}

double core_quota() {
  double quota = kUnlimited;
  for (const auto& folder : control_groups()) {
    // fmin passes over the NaN that two absent limits divide to.
    quota = std::fmin(quota, read_limit(folder / "cpu.max") / read_limit(folder / "cpu.max", 1));
    quota = std::fmin(
        quota, read_limit(folder / "cpu.cfs_quota_us") / read_limit(folder / "cpu.cfs_period_us"));
  }
  return quota;
}

double memory_limit() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGE_SIZE);
  for (const auto& folder : control_groups()) {
    bytes = std::min(
        {bytes, read_limit(folder / "memory.max"), read_limit(folder / "memory.limit_in_bytes")});
  }
  return bytes;
}

}  // namespace

int usable_cores() {
  static const double quota = std::ceil(core_quota());
  return static_cast<int>(std::clamp<double>(quota, 1, omp_get_num_procs()));
}

double usable_memory() {
  static const double bytes = memory_limit();
  return bytes;
}

MemoryUse memory_use() {
  const auto page = static_cast<double>(sysconf(_SC_PAGE_SIZE));
  long long mapped = 0;
  long long resident = 0;
  long long of_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
  return {page * double(resident - of_files), page * double(mapped)};
}

double address_space_left() {
  rlim_t least = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) least = std::min(least, limit.rlim_cur);
  }
  return least == RLIM_INFINITY ? kUnlimited : static_cast<double>(least) - memory_use().mapped;
}

std::string describe_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "KB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return text(std::setprecision(3), bytes, ' ', kUnits[unit]);
}

}  // namespace lnrsi

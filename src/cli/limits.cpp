#include "cli/limits.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <string_view>
#include <tuple>

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/blas.hpp"
#include "base/job.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "cli/signals.hpp"

namespace lnrsi::cli {
namespace {

bool is_limited(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// OpenBLAS maps a buffer for each OpenMP thread as it loads, and never gives up. Our threads do
/// not use those, so under `ulimit -v` the program starts again with one, if there is room for
/// that. This runs before any library has been set up, so it makes only system calls.
void prepare_for_blas(int /*count*/, char** arguments, char** environment) {
  if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA)) return;
  constexpr std::size_t kRoom = kBlasBufferBytes + (4U << 20U);
  void* const trial = mmap(nullptr, kRoom, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED) {
    constexpr std::string_view kLine =
        "lnrsi: ulimit leaves too little address space to start; raise it to 400 MB or more\n";
    std::ignore = write(STDERR_FILENO, kLine.data(), kLine.size());
    _exit(kBadInputStatus);
  }
  munmap(trial, kRoom);
  static char one_thread[] = "OMP_NUM_THREADS=1";
  static char one_heap[] = "MALLOC_ARENA_MAX=1";  // Each further heap would map 64 MB.
  if (environment[0] && std::string_view(environment[0]) == one_thread) return;
  std::size_t count = 0;
  while (environment[count]) ++count;
  auto** const longer = static_cast<char**>(alloca((count + 3) * sizeof(char*)));
  longer[0] = one_thread;  // The first of two settings counts.
  longer[1] = one_heap;
  std::copy_n(environment, count + 1, longer + 2);
  execve("/proc/self/exe", arguments, longer);
}

[[gnu::used, gnu::section(".preinit_array")]] const auto before_libraries = prepare_for_blas;

}  // namespace

MemoryWatch::MemoryWatch(std::size_t limit) {
  if (limit == 0) return;
  watcher_ = std::jthread([limit](const std::stop_token& done) {
    constexpr auto kInterval = std::chrono::milliseconds(2);
    constexpr double kTolerance = 1.05;
    const double most = kTolerance * static_cast<double>(limit) + 2 * kUncountedBytes;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(lock, done, kInterval, [&] { return done.stop_requested(); })) {
      if (memory_use().resident <= most) continue;
      malloc_trim(0);
      if (memory_use().resident <= most) continue;
      return stop_with_refusal(text("the run needs more memory than the limit of ",
                                    describe_bytes(static_cast<double>(limit)),
                                    "; raise --memory"));
    }
  });
}

}  // namespace lnrsi::cli

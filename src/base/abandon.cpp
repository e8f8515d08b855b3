#include "base/abandon.hpp"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

#include <pthread.h>

#include "base/blas.hpp"

namespace lnrsi {
namespace {

constexpr auto kAbandonPoll = std::chrono::milliseconds(20);

std::atomic<int> loose_threads = 0;

/// OpenBLAS frees its buffers at exit, even under a thread that is using them.
void await_loose_threads_at_exit() {
  [[maybe_unused]] static const int registered = [] {
    pthread_atfork(nullptr, nullptr, [] { loose_threads = 0; });
    return std::atexit([] {
      while (loose_threads > 0) std::this_thread::sleep_for(kAbandonPoll);
    });
  }();
}

}  // namespace

void run_abandonable(std::function<void()> work) {
  await_loose_threads_at_exit();
  ++loose_threads;
  std::shared_ptr<void> counted(nullptr, [](void*) { --loose_threads; });
  std::packaged_task<void()> task([work = std::move(work), counted = std::move(counted)] {
    const SerialBlas blas;
    work();
  });
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  while (done.wait_for(kAbandonPoll) != std::future_status::ready) check_interrupt();
  done.get();
}

}  // namespace lnrsi

#include "base/job.hpp"

#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/abandon.hpp"
#include "base/blas.hpp"
#include "base/repeated_blocks.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {
namespace {

Index sum_below(Index count) {
  const Job job({.threads = 3});
  std::atomic<Index> sum = 0;
  parallel_blocks(count, 7, [&](Index first, Index length) {
    parallel_for(length, [&](Index i) { sum += first + i; });
  });
  return sum;
}

TEST(Job, RepeatedBlocksCoverEveryIndexOnce) {
  for (const int threads : {1, 2, 7}) {
    const Job job({.threads = threads});
    for (const int total : {0, 3, 1003}) {
      std::vector<int> visits(total);
      repeated_blocks(total, 10, [&](std::ptrdiff_t first, std::ptrdiff_t count) {
        for (std::ptrdiff_t i = first; i < first + count; ++i) ++visits.at(i);
      });
      EXPECT_EQ(visits, std::vector<int>(total, 1));
    }
  }
}

TEST(Job, EveryTaskRunsOnce) { EXPECT_EQ(sum_below(100), 4950); }

TEST(Job, TheFirstFailingTaskGivesTheError) {
  const Job job({.threads = 4});
  try {
    parallel_for(100, [](Index i) {
      if (i >= 10) throw InputError(std::to_string(i));
    });
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "10");
  }
}

TEST(Job, AnInterruptStopsEveryThread) {
  const Job job({.threads = 2, .interrupted = [] { return true; }});
  const auto nap = [](Index) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  EXPECT_THROW(parallel_for(100000, nap), Interrupted);
}

TEST(Job, AnInterruptIsNoticedWhileTheOwnerHasNoTask) {
  std::atomic<bool> busy = false;
  const Job job({.threads = 2, .interrupted = [&] { return busy.load(); }});
  const auto owner = std::this_thread::get_id();
  const auto task = [&](std::ptrdiff_t) {
    while (std::this_thread::get_id() == owner && !busy) std::this_thread::yield();
    if (std::this_thread::get_id() == owner) return;
    for (busy = true;;) check_interrupt();
  };
  EXPECT_THROW(parallel_for(2, task), Interrupted);
}

TEST(Job, AnInterruptLeavesLongWorkBehind) {
  std::promise<void> release;
  const auto held = release.get_future().share();
  {
    const Job job({.interrupted = [] { return true; }});
    EXPECT_THROW(abandonable(1e12, [held] { return held.wait(), 1; }), Interrupted);
  }
  release.set_value();
  const Job job({.interrupted = [] { return false; }});
  EXPECT_EQ(abandonable(1e12, [] { return 7; }), 7);
  EXPECT_THROW(abandonable(1e12, []() -> int { throw InputError("bad"); }), InputError);
}

TEST(Job, ThreadsNeverOutnumberTheBuffersOfBlas) {
  const Job job({.threads = 1024});
  EXPECT_GE(thread_count(), 50);
  EXPECT_LT(thread_count(), 1024);
}

TEST(Job, ThreadsWorkAfterFork) {
  ASSERT_EQ(sum_below(100), 4950);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(sum_below(100) == 4950 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Job, TheMemoryErrorGivesEstimateLimitAndRemedy) {
  const Job job({.memory = 1U << 30U});
  require_memory(1e9, "this");
  try {
    require_memory(3.0 * (1U << 30U), "the graph", "use less");
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(),
                 "the graph needs about 3 GB of memory, but the limit is 1 GB; use less");
  }
}

}  // namespace
}  // namespace lnrsi

#include "runtime/job.hpp"

#include <atomic>
#include <thread>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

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

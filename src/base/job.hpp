#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/pieces.hpp"
#include "lnrsi/execution.hpp"
#include "lnrsi/summary.hpp"

namespace lnrsi {

struct JobState;

/// Applies an Execution to this thread while it lives. Every public entry point opens one; inside
/// another job it does nothing, so nested calls share the outer threads, budget and callbacks.
///
/// BLAS runs on one thread throughout. All parallelism is parallel_for's, over tasks that do not
/// depend on the thread count, which is what makes results repeatable.
class Job {
 public:
  explicit Job(const Execution& execution);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

 private:
  std::unique_ptr<JobState> state_;
};

/// Runs task(0) to task(count - 1) on the job's threads, and rethrows the error of the first task
/// that failed. Inside another parallel_for, or outside any job, it runs them in order.
void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task);

/// Splits [0, total) into consecutive blocks of at most `size`, and runs task(first, count) on
/// each.
void parallel_blocks(std::ptrdiff_t total, std::ptrdiff_t size,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task);

/// Runs visit(0) to visit(total - 1), in the same blocks.
template <typename Visit>
void parallel_each(std::ptrdiff_t total, std::ptrdiff_t size, const Visit& visit) {
  parallel_blocks(total, size, [&](std::ptrdiff_t first, std::ptrdiff_t count) {
    for (std::ptrdiff_t i = first; i < first + count; ++i) visit(i);
  });
}

/// The job's thread count, for memory estimates. No result may depend on it.
[[nodiscard]] int thread_count();

/// Throws Interrupted once the caller has asked to stop. Cheap enough for every iteration.
void check_interrupt();

/// Whether check_interrupt() could ever throw.
[[nodiscard]] bool can_be_interrupted();

/// Memory that a job may hold beyond its budget, for the scraps that no estimate counts.
inline constexpr double kUncountedBytes = 16U << 20U;

/// The job's memory budget in bytes.
[[nodiscard]] double memory_budget();

/// The budget less what the job holds already, which is measured: so it leaves out blocks that
/// have not been written yet, and is the whole budget if other jobs share the process.
[[nodiscard]] double memory_left();

/// Throws InputError if `bytes` more exceed what is left: "<what> needs about 3 GB, but ...
/// <remedy>". Do not count in `bytes` what is held already.
void require_memory(double bytes, std::string_view what, std::string_view remedy = "");

/// Names a stage for the progress callback, and adds its time to the summary when it ends.
class Stage {
 public:
  Stage(std::string name, Summary& summary);
  ~Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

 private:
  std::string name_;
  std::string outer_;
  Summary& summary_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The result of work(), run as a stage.
template <typename Work>
auto as_stage(std::string name, Summary& summary, const Work& work) {
  const Stage stage(std::move(name), summary);
  return work();
}

}  // namespace lnrsi

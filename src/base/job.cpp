#include "base/job.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include <malloc.h>
#include <omp.h>
#include <pthread.h>

#include "base/blas.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi {
namespace {

constexpr int kMostThreads = 1024;
constexpr auto kEagerWait = std::chrono::microseconds(10000);
constexpr auto kPollInterval = std::chrono::milliseconds(50);

/// A child of fork would wait for ever on its parent's OpenMP threads, so they are ended first.
void end_threads_before_fork() {
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr);
}

std::atomic<int> running_jobs = 0;
std::atomic<long> started_jobs = 0;

}  // namespace

struct JobState {
  Execution execution;
  SerialBlas blas;
  std::thread::id owner = std::this_thread::get_id();
  std::atomic<bool> stopped = false;
  bool started_alone = running_jobs++ == 0;
  long number = ++started_jobs;
  double held_before = 0;  ///< By the process, which counts only against the machine's own limit.
  // Only the owner's thread touches the rest.
  std::chrono::steady_clock::time_point last_poll = std::chrono::steady_clock::now();
  std::string stage;
  double done = 0;
};

namespace {

thread_local JobState* current_job = nullptr;
thread_local bool inside_task = false;

bool owns_job() { return current_job && current_job->owner == std::this_thread::get_id(); }

/// Makes an OpenMP thread part of a job for the length of one parallel_for.
class TaskScope {
 public:
  explicit TaskScope(JobState* job)
      : outer_job_(std::exchange(current_job, job)), outer_(std::exchange(inside_task, true)) {}
  ~TaskScope() {
    current_job = outer_job_;
    inside_task = outer_;
  }
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;

 private:
  JobState* outer_job_;
  bool outer_;
};

/// Only the owner's thread asks the caller whether to stop, so it goes on asking while the other
/// threads finish. Most waits are too short to sleep through.
void poll_for_team(const std::atomic<int>& finished) {
  const auto start = std::chrono::steady_clock::now();
  while (finished < omp_get_num_threads()) {
    check_interrupt();
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited < kEagerWait) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(kEagerWait / 20);
    }
  }
}

}  // namespace

Job::Job(const Execution& execution) {
  if (current_job) return;
  if (execution.threads < 0 || execution.threads > kMostThreads) {
    throw InputError(text("threads is ", execution.threads, ", but must lie in 1 to ", kMostThreads,
                          ", or be 0 for every usable core"));
  }
  end_threads_before_fork();
  const int threads =
      admit_blas_callers(execution.threads > 0 ? execution.threads : usable_cores());
  state_ = std::make_unique<JobState>();
  state_->execution = execution;
  state_->execution.threads = threads;
  if (execution.memory > 0) state_->held_before = memory_use().resident;
  current_job = state_.get();
}

Job::~Job() {
  if (!state_) return;
  current_job = nullptr;
  --running_jobs;
}

int thread_count() { return current_job ? current_job->execution.threads : 1; }

bool can_be_interrupted() { return current_job && current_job->execution.interrupted; }

void check_interrupt() {
  if (!current_job) return;
  JobState& job = *current_job;
  const Execution& execution = job.execution;
  if (!job.stopped && (execution.interrupted || execution.progress) && owns_job()) {
    const auto now = std::chrono::steady_clock::now();
    if (now - job.last_poll >= kPollInterval) {
      job.last_poll = now;
      if (execution.progress && !job.stage.empty()) execution.progress(job.stage, job.done);
      if (execution.interrupted && execution.interrupted()) job.stopped = true;
    }
  }
  if (job.stopped) throw Interrupted();
}

void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task) {
  if (inside_task || !current_job || count <= 1) {
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      check_interrupt();
      task(i);
    }
    return;
  }
  JobState* const job = current_job;
  std::atomic<std::ptrdiff_t> next = 0;
  std::ptrdiff_t first_failed = count + 1;
  std::exception_ptr error;
  std::mutex error_mutex;
  const auto attempt = [&](std::ptrdiff_t i, const auto& step) {
    try {
      step();
    } catch (...) {
      next = count;
      const std::scoped_lock lock(error_mutex);
      if (i < first_failed) error = std::current_exception();
      first_failed = std::min(first_failed, i);
    }
  };
  const auto work = [&] {
    const TaskScope scope(job);
    for (std::ptrdiff_t i = next++; i < count; i = next++) {
      attempt(i, [&] {
        if (owns_job()) job->done = static_cast<double>(i) / static_cast<double>(count);
        check_interrupt();
        task(i);
      });
    }
  };
  const int threads = static_cast<int>(std::min<std::ptrdiff_t>(job->execution.threads, count));
  if (threads == 1) {
    work();
  } else {
    std::atomic<int> finished = 0;
#pragma omp parallel num_threads(threads)
    {
      work();
      ++finished;
      if (owns_job() && can_be_interrupted()) attempt(count, [&] { poll_for_team(finished); });
    }
  }
  if (error) std::rethrow_exception(error);
}

void parallel_blocks(std::ptrdiff_t total, std::ptrdiff_t size,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task) {
  parallel_for(pieces_for(total, size), [&](std::ptrdiff_t block) {
    task(block * size, std::min(size, total - block * size));
  });
}

double memory_budget() {
  const std::size_t given = current_job ? current_job->execution.memory : 0;
  return given > 0 ? static_cast<double>(given) : usable_memory();
}

double memory_left() {
  const JobState* const job = current_job;
  const bool is_alone = job && job->started_alone && job->number == started_jobs;
  const double held = is_alone ? memory_use().resident - job->held_before - kUncountedBytes : 0;
  return std::min(memory_budget() - std::max(0., held), address_space_left());
}

void require_memory(double bytes, std::string_view what, std::string_view remedy) {
  constexpr double kWorthMeasuring = 1U << 20U;
  const double budget = memory_budget();
  if (bytes <= std::min(budget, kWorthMeasuring) || bytes <= memory_left()) return;
  malloc_trim(0);  // Freed blocks count until they are given back.
  const double left = std::max(0., memory_left());
  if (bytes <= left) return;
  const std::string limit =
      address_space_left() < budget
          ? text("ulimit leaves ", describe_bytes(left))
          : text("the limit is ", describe_bytes(budget),
                 bytes <= budget ? ", of which " + describe_bytes(budget - left) + " is in use"
                                 : "");
  throw InputError(text(what, " needs about ", describe_bytes(bytes), " of memory, but ", limit,
                        remedy.empty() ? "" : "; ", remedy));
}

Stage::Stage(std::string name, Summary& summary) : name_(std::move(name)), summary_(summary) {
  if (!owns_job() || inside_task) return;
  outer_ = std::exchange(current_job->stage, name_);
  current_job->done = 0;
  if (current_job->execution.progress) current_job->execution.progress(name_, 0);
}

Stage::~Stage() {
  if (owns_job() && !inside_task) current_job->stage = outer_;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const auto known = std::find_if(summary_.stages.begin(), summary_.stages.end(),
                                  [&](const StageTime& time) { return time.stage == name_; });
  if (known == summary_.stages.end()) {
    summary_.stages.push_back({name_, elapsed.count()});
  } else {
    known->seconds += elapsed.count();
  }
}

}  // namespace lnrsi

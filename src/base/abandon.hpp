#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "base/job.hpp"

namespace lnrsi {

/// Runs `work` on a thread of its own and waits. An interrupt ends the wait but not the work, so
/// the work must own all that it touches. The process waits for it before it exits normally.
void run_abandonable(std::function<void()> work);

/// The result of work() that cannot poll for interrupts, and takes about this many operations.
template <typename Work>
auto abandonable(double operations, Work work) {
  constexpr double kPromptOperations = 1e9;
  if (operations < kPromptOperations || !can_be_interrupted()) return work();
  const auto result = std::make_shared<std::optional<decltype(work())>>();
  run_abandonable([result, work = std::move(work)]() mutable { result->emplace(work()); });
  return std::move(*result).value();
}

}  // namespace lnrsi

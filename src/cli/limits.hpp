#pragma once

#include <cstddef>
#include <thread>

namespace lnrsi::cli {

/// While it lives, ends the run with a refusal if the process outgrows `--memory`. Each step
/// checks its estimate beforehand; this catches what an estimate or a library leaves out.
class MemoryWatch {
 public:
  /// A limit of 0 is none.
  explicit MemoryWatch(std::size_t limit);

 private:
  std::jthread watcher_;
};

}  // namespace lnrsi::cli

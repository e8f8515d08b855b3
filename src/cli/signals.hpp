#pragma once

#include <string>

namespace lnrsi::cli {

inline constexpr int kBadInputStatus = 2;

/// Makes Ctrl-C end the process at once, even within a long library call, and makes a closed pipe
/// or a file-size limit an ordinary write error.
void handle_signals();

/// While one of these lives there are temporary files to remove, so a first Ctrl-C only asks the
/// job to stop.
class DelayedExit {
 public:
  DelayedExit();
  ~DelayedExit();
  DelayedExit(const DelayedExit&) = delete;
  DelayedExit& operator=(const DelayedExit&) = delete;
};

/// Stops the run as Ctrl-C does, but with this line and the status of bad input. Call it once.
void stop_with_refusal(const std::string& cause);

[[nodiscard]] bool stop_was_asked();
/// Ends the process with 128 plus the signal's number, or with that refusal, if either has come.
void exit_if_asked();

}  // namespace lnrsi::cli

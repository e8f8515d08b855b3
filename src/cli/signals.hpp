#pragma once

namespace lnrsi::cli {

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

[[nodiscard]] bool stop_was_asked();
/// Ends the process with 128 plus the signal's number, if a signal has asked for that.
void exit_if_asked();

}  // namespace lnrsi::cli

#include "cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>

#include <unistd.h>

namespace lnrsi::cli {
namespace {

std::atomic<int> exit_delays = 0;
std::atomic<int> stop_signal = 0;

void on_stop_signal(int signal) {
  if (stop_signal.exchange(signal) != 0 || exit_delays == 0) exit_if_asked();
}

}  // namespace

void handle_signals() {
  std::signal(SIGINT, on_stop_signal);
  std::signal(SIGTERM, on_stop_signal);
  if (std::signal(SIGHUP, on_stop_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // nohup.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

DelayedExit::DelayedExit() { ++exit_delays; }

DelayedExit::~DelayedExit() {
  if (--exit_delays == 0) exit_if_asked();
}

bool stop_was_asked() { return stop_signal != 0; }

void exit_if_asked() {
  constexpr int kSignalStatus = 128;
  if (!stop_was_asked()) return;
  const std::string_view line =
      isatty(STDERR_FILENO) ? "\r\x1b[Klnrsi: interrupted\n" : "lnrsi: interrupted\n";
  std::ignore = write(STDERR_FILENO, line.data(), line.size());
  _exit(kSignalStatus + stop_signal);
}

}  // namespace lnrsi::cli

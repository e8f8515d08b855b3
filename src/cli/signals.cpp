#include "cli/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>

#include <unistd.h>

namespace lnrsi::cli {
namespace {

std::atomic<int> exit_delays = 0;
std::atomic<int> stop_signal = 0;

constexpr int kRefusalSignal = -1;
std::array<char, 160> refusal_line = {};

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

void stop_with_refusal(const std::string& cause) {
  ("lnrsi: " + cause + "\n").copy(refusal_line.data(), refusal_line.size() - 1);
  on_stop_signal(kRefusalSignal);
}

bool stop_was_asked() { return stop_signal != 0; }

void exit_if_asked() {
  constexpr int kSignalStatus = 128;
  if (!stop_was_asked()) return;
  const auto print = [](std::string_view line) {
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
  };
  if (isatty(STDERR_FILENO)) print("\r\x1b[K");
  const int signal = stop_signal;
  print(signal == kRefusalSignal ? refusal_line.data() : "lnrsi: interrupted\n");
  _exit(signal == kRefusalSignal ? kBadInputStatus : kSignalStatus + signal);
}

}  // namespace lnrsi::cli
